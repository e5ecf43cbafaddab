"""What the norms share: each row is divided by its spread."""

import numpy as np

from .problem import Solution, rounding


def normalised(
    rows: np.ndarray,
    centred: bool,
    epsilon: float,
    weight: np.ndarray | float = 1,
    bias: np.ndarray | float = 0,
    sample: bool = False,
    weight_offset: float = 0,
) -> Solution:
    """With `sample`, the squares are divided by one less than their count."""
    x = rows.astype(np.float64)
    weight, bias = weight_offset + np.asarray(weight, np.float64), np.asarray(bias, np.float64)
    centre = x.mean(axis=1, keepdims=True) if centred else 0.0
    squares = ((x - centre) ** 2).sum(axis=1, keepdims=True)
    scale = 1 / np.sqrt(squares / max(x.shape[1] - sample, 1) + epsilon)
    scaled = (x - centre) * scale * weight
    uncancelled = np.abs(x) + (np.abs(x).mean(axis=1, keepdims=True) if centred else 0)
    magnitude = uncancelled * scale * np.abs(weight) + np.abs(bias)
    slack = 8 * rounding(rows) * magnitude + np.abs(scaled) * one_pass_error(rows, scale)
    return Solution(scaled + bias, magnitude, slack)


def one_pass_error(rows: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A norm may take its variance as the mean square less the squared mean, while that costs under 0.1%."""
    squares = (rows.astype(np.float64) ** 2).mean(axis=1, keepdims=True)
    return np.minimum(4 * rounding(rows) * squares * scale**2, 1e-3)
