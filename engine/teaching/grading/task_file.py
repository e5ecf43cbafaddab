"""Reads a task from its TOML file. A key or a value that is not understood is refused."""

import inspect
import math
import secrets
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...backends.model import MAX_ELEMENTS
from ...bench.profiler.request import MOST_N
from ...compiler import limits
from ...core.choices import either, quoted, whole
from ...core.data.counts import parse_size
from ...core.errors import InputError, LabError, addressing
from ...core.files import read_bytes
from ...core.number_types import INPUT_TYPES
from ...core.problems import problems
from ...core.problems.problem import MOST_BINS
from ...core.problems.user_reference import outputs_of
from ...core.text import text_of
from ...own.options import Options, choices_of
from .costs import COSTS, allowed
from .data import KINDS
from .task import Edit, Shape, Task, Trial
from .trials import MOST_TRIALS, trials_of

T = TypeVar("T", bound=Task)
Reader = Callable[[str, Any], Any]
"""From a key and its value to what the task keeps."""

MOST_SEED = 10**15 - 1
"""A spreadsheet keeps 15 digits."""


def _of_type(kinds: Any, words: str) -> Reader:
    def read(key: str, value: Any) -> Any:
        if not isinstance(value, kinds) or (isinstance(value, bool) and kinds is not bool):
            raise InputError(f"{key} must be {words}, not {quoted(value)}.")
        return value

    return read


_text = _of_type(str, "text in quotes")
_flag = _of_type(bool, "true or false, without quotes")
_number = _of_type(int | float, "a number")
_any_table = _of_type(dict, "a table of keys")


def _whole(low: int, high: int) -> Reader:
    return lambda key, value: whole(value, key, low, high)


def _one_of(*choices: str) -> Reader:
    def read(key: str, value: Any) -> str:
        if value not in choices:
            raise InputError(
                f"{key} cannot be {quoted(value)}.{_guess(value, choices)} Choose {either(choices)}."
            )
        return str(value)

    return read


def _size(key: str, value: Any) -> Shape:
    _of_type(int | str, 'a size, such as 256 or "64x16"')(key, value)
    return parse_size(key, value, commas=key != "n")


def _list(read: Reader) -> Reader:
    """One value stands for a list of one."""

    def read_each(key: str, value: Any) -> tuple[Any, ...]:
        if value == []:
            raise InputError(f"{key} is an empty list.")
        return tuple(read(key, each) for each in (value if isinstance(value, list) else [value]))

    return read_each


def _table(readers: Mapping[str, Reader], *required: str) -> Reader:
    def read(name: str, table: Any) -> dict[str, Any]:
        for key in _any_table(name, table):
            if key not in readers:
                below = " A task's own keys go above its first [table]." if key in _KEYS else ""
                advice = below or _guess(key, tuple(readers)) or f" It takes {either(tuple(readers))}."
                raise InputError(f"{name} has no key {quoted(key)}.{advice}")
        if missing := [key for key in required if key not in table]:
            raise InputError(f"Each {name} needs {' and '.join(missing)}.")
        return {key: readers[key](key, value) for key, value in table.items()}

    return read


def _guess(word: Any, choices: tuple[str, ...]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(str(word).lower(), choices, 1))


_KEYS: dict[str, Reader] = {
    "op": lambda key, value: _one_of(*problems())(key, value),
    "reference": _text,
    "expect": _text,
    "result": _one_of(*choices_of("result"), "total"),
    "per": _one_of(*choices_of("per")),
    "epsilon": _number,
    "dtype": _one_of(*INPUT_TYPES),
    "bins": _whole(1, MOST_BINS),
    "n": _list(_size),
    "block": _list(_size),
    "data": _list(_one_of(*KINDS)),
    "trial": _list(_table({"title": _text, "n": _size, "block": _size, "data": _one_of(*KINDS)}, "n")),
    "seed": _whole(0, MOST_SEED),
    "kernel": _text,
    "args": _any_table,
    "grid": _size,
    "most_blocks": _whole(1, limits.GRID[0]),
    "shared_bytes": _whole(0, limits.SHARED_BYTES),
    "shared_bytes_per_thread": _whole(1, limits.SHARED_BYTES),
    "tree": _flag,
    "limits": _table(
        dict.fromkeys(COSTS, _of_type(int | str, 'a whole number, or a formula such as "2 * n"'))
    ),
    "seconds": _whole(1, int(limits.MAX_RUN_SECONDS)),
    "most_us": _number,
    "timed_n": lambda key, value: _size("n", value),
    "like": _text,
    "title": _text,
    "text": _text,
    "starter": _text,
    "hints": _list(_text),
    "last_hint": _flag,
    "gap": _text,
    "edit": _list(_table({"code": _text, "remark": _text, "solves": _flag}, "code", "remark")),
    "minutes": _whole(1, 600),
    "core": _flag,
}
_FILES = ("like", "reference", "starter")
_RIVALS = (
    ("op", "reference"),
    ("per", "reference"),
    ("op", "expect"),
    ("per", "expect"),
    ("reference", "expect"),
    ("grid", "most_blocks"),
    ("shared_bytes", "shared_bytes_per_thread"),
)


def read_task(file: str | Path, kind: type[T], seed: int | None = None) -> T:
    """`seed` outranks the task's own. With neither, one is drawn. A reference is run as it is."""
    path = Path(file).expanduser()
    keys = _keys_in(path)
    keys = (_keys_in(keys["like"]) if "like" in keys else {}) | keys
    if seed is not None:
        keys["seed"] = whole(seed, "The seed", 0, MOST_SEED)
    with _blaming(path):
        _require_sense(keys)
        task = _made(kind, path, keys)
        _require_runnable(task)
    return task


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        with addressing("exercise"):
            yield
    except (LabError, tomllib.TOMLDecodeError) as error:
        why = str(error) if isinstance(error, LabError) else f"This is not TOML. {error}"
        raise InputError(f"{path}: {why}") from None


def _keys_in(path: Path) -> dict[str, Any]:
    """Reads a task file's keys. The files that it names are looked for beside it."""
    text = _text_in(path, "a task")
    with _blaming(path):
        keys = _table(_KEYS)("A task", tomllib.loads(text))
    return keys | {key: (path.parent / keys[key]).absolute() for key in _FILES if key in keys}


def _text_in(path: Path, what: str) -> str:
    return text_of(read_bytes(path, 2**20, what)).replace("\r\n", "\n")


def _require_sense(keys: dict[str, Any]) -> None:
    for first, second in _RIVALS:
        if first in keys and second in keys:
            raise InputError(f"Give {first} or {second}, not both.")
    if not keys.keys() & {"op", "reference", "expect"}:
        raise InputError('Say what to compute: op = "sum", expect = "A @ B", or reference = "FILE.py".')
    if "n" not in keys and "trial" not in keys:
        raise InputError("Give the sizes to mark on, such as n = [1000, 4096].")
    if "block" not in keys and ("n" in keys or any("block" not in each for each in keys["trial"])):
        raise InputError("Give the threads in a block, such as block = 256.")
    if not 0 < keys.get("most_us", 1) < math.inf:
        raise InputError("most_us must be a time above 0, in microseconds.")
    if "timed_n" in keys and "most_us" not in keys:
        raise InputError("timed_n is the size for most_us. Give that too, such as most_us = 60.")
    problem = problems().get(keys.get("op", ""))
    counts = bool(problem and problem.answer == "bins")
    if "bins" in keys and not counts:
        raise InputError("bins is for a histogram.")
    if "per" in keys and counts:
        raise InputError("A histogram is of all the values. Leave per out.")
    if problem and keys.get("result") == "partials" and problem.answer == "one" and not problem.join:
        raise InputError(f'Partial results cannot be combined into a {problem.title}. Give result = "first".')


def _made(kind: type[T], path: Path, keys: dict[str, Any]) -> T:
    files = (path, *(keys[key] for key in _FILES if key in keys))
    keys = {"name": path.stem, "title": path.stem, "seed": secrets.randbelow(10**9), **keys}
    sizes = {key: keys.pop(key) for key in ("n", "block", "data", "trial", "bins") if key in keys}
    keys.pop("like", None)
    keys["edits"] = tuple(Edit(**edit) for edit in keys.pop("edit", ()))
    keys["starter"] = _text_in(keys["starter"], "a starter") if "starter" in keys else ""
    keys["result"] = "first" if keys.get("result") == "total" else keys.get("result")
    return kind(
        files=files, trials=trials_of(problems().get(keys.get("op", "")), keys["seed"], **sizes), **keys
    )


def _require_runnable(task: Task) -> None:
    """Checks the task itself, so that a teacher's mistake does not count against every student."""
    if len(task.trials) > MOST_TRIALS:
        raise InputError(
            f"These sizes, blocks and data make {len(task.trials):,} runs; the limit is {MOST_TRIALS}."
        )
    if task.edits and (not task.gap or task.starter.count(task.gap) != 1):
        raise InputError("Each edit replaces gap, which must stand in the starter exactly once.")
    if task.timed.n > MOST_N or any(
        len(task.timed.shape) != len(trial.shape) for trial in task.trials if task.timed_n
    ):
        raise InputError(f"timed_n must have as many sides as n, and at most {MOST_N:,} values.")
    for trial in task.trials:
        if trial.n > MAX_ELEMENTS:
            raise InputError(f"n is {trial.n:,}; the CPU model, which marks, takes up to {MAX_ELEMENTS:,}.")
        if task.per and len(trial.shape) < 2:
            raise InputError(f'One answer per {task.per} needs sizes such as n = ["64x300"].')
        Options.of(**task.settings(trial))
        for cost, limit in task.limits.items():
            allowed(cost, limit, trial.n, math.prod(trial.block), trial.covering)
        if trial.optional and not trial.data.fits(task.dtype or "float32"):
            continue
        trial.data.require_fit(task.dtype or "float32")
        counts = task.problem if task.problem and task.problem.answer == "bins" else None
        if counts and (refusal := counts.refusal(_values(task, trial))):
            raise InputError(f"{refusal} Leave data out.")
    first = task.trials[0]
    reference = task.settings(first)["reference"]
    takes = inspect.signature(reference).parameters.values() if reference else []
    # Only a kernel tells how many further inputs there are, and their sizes.
    if [each.kind is each.VAR_POSITIONAL for each in takes] == [False]:
        outputs_of(reference, [_values(task, first)])


def _values(task: Task, trial: Trial) -> np.ndarray:
    return trial.data.values(trial.n, task.dtype or "float32").reshape(trial.shape)
