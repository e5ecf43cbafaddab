"""The user's own function as a problem. It is run as it is, so it never comes from a page."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..errors import InputError
from ..geometry import show
from ..number_types import number_type
from .problem import Problem, Solution, rounding

NAME = "reference"
Function = Callable[..., Any]


def outputs_of(function: Function, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each flat. The function gets wide copies, so that its own rounding and wrapping do not count."""
    wide = [x.astype(np.float64 if number_type(x.dtype).is_float else np.int64) for x in inputs]
    try:
        with np.errstate(all="ignore"):
            returned = function(*wide)
        outputs = [
            np.asarray(x).reshape(-1) for x in (returned if isinstance(returned, tuple) else [returned])
        ]
    except InputError:  # an expression's own message names the cause
        raise
    except (Exception, SystemExit) as error:
        shapes = ", ".join(show(x.shape) for x in inputs)
        raise InputError(
            f"The reference failed on inputs of {shapes} values: {type(error).__name__}: {error}"
        ) from None
    if not outputs or not all(x.size and x.dtype.kind in "biuf" for x in outputs):
        raise InputError("The reference must return an array of real numbers, or a tuple of such arrays.")
    return [x.astype(np.int64) if x.dtype == bool else x for x in outputs]


def problem_of(function: Function, inputs: Sequence[np.ndarray], joined_as: Problem | None = None) -> Problem:
    """For these very inputs. It holds the answers and not the function, so it can go to the GPU's process.

    Partial results are combined as those of `joined_as` are.
    """
    outputs = outputs_of(function, inputs)
    values = np.concatenate([x.astype(object) for x in outputs])
    sizes = [np.nan_to_num(np.abs(x.astype(np.float64)), posinf=0) * (x.dtype.kind == "f") for x in outputs]
    magnitude = np.concatenate(sizes)
    # Terms may cancel. The answer for |x| says how large they are, as do the other values.
    uncancelled = outputs_of(function, [np.abs(x) for x in inputs])
    if [x.size for x in uncancelled] == [x.size for x in outputs]:
        other = np.nan_to_num(np.abs(np.concatenate(uncancelled).astype(np.float64)), posinf=0)
        magnitude = np.maximum(
            magnitude, other * np.concatenate([[x.dtype.kind == "f"] * x.size for x in outputs])
        )
    slack = 16 * rounding(inputs[0]) * np.concatenate([np.full(x.size, x.mean()) for x in sizes])
    solution = Solution(values[None], magnitude[None], slack[None])
    return Problem(
        NAME,
        "reference's answer",
        partial(_known, solution),
        join=joined_as.join if joined_as else None,
        recompute=_Recompute(function),
    )


class _Recompute:
    """Calls the function on other inputs. A copy in another process has no function, and gives no answer."""

    def __init__(self, function: Function | None = None) -> None:
        self.function = function

    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray | None:
        return np.concatenate(outputs_of(self.function, inputs)) if self.function else None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Recompute, ()


def _known(solution: Solution, rows: np.ndarray) -> Solution:
    return solution
