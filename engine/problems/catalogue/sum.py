"""The sum of the values."""

from ..problem import Problem
from ..totals import totals

PROBLEM = Problem("sum", "sum", totals, operator="add", plain=True, rank=0)
