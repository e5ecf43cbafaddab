"""The sum of two arrays' products."""

from ..problem import Problem
from ..totals import totals

PROBLEM = Problem("dot", "dot product", totals, inputs=2, operator="add", rank=3)
