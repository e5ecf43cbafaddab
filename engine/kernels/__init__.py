"""The built-in algorithms. Each kernel is a file, written for float32, that runs as it stands.

Nothing imports those files: `variant` rewrites their text for a type and operation, and that text is
both compiled and shown.
"""

from .algorithm import Algorithm
from .catalogue import CATALOGUE, algorithm_named
from .variant import OPS, KernelVariant

__all__ = ["CATALOGUE", "OPS", "Algorithm", "KernelVariant", "algorithm_named"]
