"""Runs in the visitor's browser: from a page's settings to its view, as the site's build makes one."""

import json
import math
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from .... import explore
from ....analysis.report import Report
from ....analysis.timings.results import Timed
from ....core.choices import either, quoted, whole
from ....core.data.counts import parse_count, parse_count_or_table
from ....core.data.numbers.cells import ALL, Unclear
from ....core.data.numbers.reader import read_numbers
from ....core.errors import InputError, LabError, LimitError, UnsupportedError
from ....core.geometry import show, trimmed
from ....core.number_types import INPUT_TYPES
from ....core.problems import problems
from ....explore.inputs import shape_of
from ....figures.payload import Choice
from ....kernels import OPS, Algorithm, algorithm_named
from ...layouts.compare import OPENING, Side
from ...layouts.parts import Settings
from ..live_controls import MOST_VALUES, NOT_IN_BROWSERS, OWN, common_blocks
from ..pages import compare as compare_page
from ..pages import explore as explore_page
from ..record import Machine
from ..render import HtmlRenderer
from ..sizes import COMPARED, FLAT, Size

Progress = Callable[[float], None]
_BROWSER = Machine("model", live=True)


@dataclass(frozen=True)
class LiveRequest:
    page: str
    settings: Mapping[str, str]
    """As in the page's address. Any may be missing or wrong."""
    numbers: bytes = b""
    """The reader's own, as they were typed or saved."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The reader's answers to questions about those numbers: `column` and `decimal`."""


@dataclass(frozen=True)
class LiveView:
    settings: Settings
    """All that the runs were made with."""
    draw: Callable[[HtmlRenderer], Iterator[str]]
    note: str = ""
    """How the reader's own numbers were read."""


class Cancelled(BaseException):
    """The reader has asked for something else. This is no Exception, so the engine's handlers let it pass."""


class Responder:
    """The worker's way in. It keeps the last runs, since another overlay needs only another drawing."""

    def __init__(self) -> None:
        self._last: tuple[LiveRequest, LiveView] | None = None

    def respond(self, message: str, numbers: bytes, still_wanted: Callable[[float], bool]) -> str:
        """Both messages are JSON. `still_wanted` is told the progress now and then."""
        asked = json.loads(message)
        request = LiveRequest(asked["page"], asked["settings"], numbers, asked["reading"])

        def progress(fraction: float) -> None:
            if not still_wanted(fraction):
                raise Cancelled

        try:
            if self._last is None or self._last[0] != request:
                self._last = None
                self._last = request, view_of(request, progress)
            progress(1.0)
            view = self._last[1]
            renderer = HtmlRenderer(only=Choice(asked["view"], asked["overlay"]), phone=asked["phone"])
            settings = {name: str(value) for name, value in view.settings.items()}
            return json.dumps({"html": "".join(view.draw(renderer)), "settings": settings, "note": view.note})
        except Cancelled:
            return "{}"
        except Unclear as question:
            return json.dumps(
                {"error": question.message, "option": question.option, "choices": question.choices}
            )
        except LabError as error:
            return json.dumps(
                {"error": error.message, "app": isinstance(error, LimitError | UnsupportedError)}
            )
        except MemoryError:
            return json.dumps({"error": "The browser has too little memory for this run.", "app": True})


def view_of(request: LiveRequest, progress: Progress) -> LiveView:
    return {"explore": _explore, "compare": _compare, "clinic": _lesson}[request.page](request, progress)


def _explore(request: LiveRequest, progress: Progress) -> LiveView:
    algorithm = algorithm_named(request.settings.get("algorithm", explore_page.OPENING))
    place = {name: parse_count(request.settings.get(name, "0")) for name in ("show_pass", "show_block")}
    (report,), now, size, note = _run(request, [algorithm], FLAT[0], progress, **place)
    now = {"algorithm": algorithm.name, **now, **place}
    return LiveView(now, partial(explore_page.live_view, algorithm, size, report, now), note)


def _compare(request: LiveRequest, progress: Progress) -> LiveView:
    names = {
        side: request.settings.get(side, name) for side, name in zip(("left", "right"), OPENING, strict=True)
    }
    algorithms = [algorithm_named(name) for name in names.values()]
    reports, now, size, note = _run(request, algorithms, COMPARED[0], progress)
    left, right = map(Side, algorithms, reports)
    now = {**names, **now}
    times = [_times()[each.name] for each in algorithms]
    return LiveView(now, partial(compare_page.view, left, right, times, size, now, _BROWSER), note)


def _lesson(request: LiveRequest, progress: Progress) -> LiveView:
    from ..pages import lesson, lesson_runs  # their charts need Plotly, which only the clinic downloads

    pair = lesson_runs.live_pair(request.settings, progress)
    if request.settings.get("stage") == "reveal":
        return LiveView(pair.settings, lambda drawn: lesson.Views([pair], _BROWSER, drawn).answer(pair))
    asking = {**pair.settings, "stage": "predict"}
    return LiveView(asking, lambda drawn: lesson.Views([pair], _BROWSER, drawn).question())


@cache
def _times() -> dict[str, Timed | None]:
    """The recorded times, which `bundle` has put beside this file."""
    return pickle.loads(Path(__file__).with_name("times.pickle").read_bytes())


def _run(
    request: LiveRequest, algorithms: list[Algorithm], usual: Size, progress: Progress, **place: int
) -> tuple[list[Report], Settings, Size, str]:
    """Each algorithm on the same data. Gives the reports, their settings and size, and the numbers' note."""
    given, note = request.settings, ""
    dtype, data = given.get("dtype", "float32"), given.get("data", "digits")
    if dtype == NOT_IN_BROWSERS:
        raise UnsupportedError(f"{dtype} does not work in a browser, because NumPy lacks it there.")
    block = _block(algorithms, parse_count(given.get("block", str(usual.block))))
    op = (
        algorithms[0].problem
        if all(each.problem for each in algorithms)
        else _operation(given.get("op", "sum"))
    )
    now: dict[str, Any] = {"block": block, "dtype": dtype, "op": op, "data": data}
    if data == OWN:
        by_rows = any(each.per for each in algorithms)
        reading = {"column": ALL if by_rows else None, "decimal": None, **request.reading}
        numbers = read_numbers(request.numbers, _checked_type(algorithms[0], dtype), **reading)
        values, note = numbers.vectors() if by_rows else numbers.values, numbers.note
        _require_small(values.size)
        source: dict[str, Any] = {"data": values}
        n: Any = trimmed(values.shape)
    else:
        rows = any(each.per == "row" for each in algorithms)
        n = parse_count_or_table(given.get("n", f"4x{block}" if rows else usual.n))
        _require_small(math.prod(n) if isinstance(n, tuple) else n)
        for each in algorithms:
            _require_small(math.prod(shape_of(each, n)))
        source = {"n": n, "data": data, "seed": parse_count(given.get("seed", "0"))}
        now |= {"n": show(n) if isinstance(n, tuple) else n, "seed": source["seed"]}

    def report_of(done: int, algorithm: Algorithm) -> Report:
        kernel: dict[str, Any] = {"block": block, "dtype": dtype, "op": algorithm.problem or op, **place}
        report = explore.run(
            algorithm.name,
            **kernel,
            **source,
            backend="model",
            progress=lambda fraction: progress((done + fraction) / len(algorithms)),
        )
        origin = replace(report.trace.origin, note="Computed just now, in your browser.")
        return replace(report, trace=replace(report.trace, origin=origin))

    return [report_of(*each) for each in enumerate(algorithms)], now, Size(n, block), note


def _block(algorithms: list[Algorithm], wanted: int) -> int:
    """A block size that another algorithm allowed gives way to the nearest that these allow."""
    allowed = common_blocks(algorithms)
    is_power_of_two = whole(wanted, "The block size", 2, 1024).bit_count() == 1
    return min(allowed, key=lambda block: abs(block - wanted)) if is_power_of_two else wanted


def _operation(wanted: str) -> str:
    """The problem of the algorithm that was shown before, such as softmax, gives way to a sum."""
    return "sum" if wanted not in OPS and wanted in problems() else wanted


def _checked_type(algorithm: Algorithm, dtype: str) -> str:
    if dtype not in INPUT_TYPES:
        raise InputError(f"There is no type {dtype!r}. Choose {either(algorithm.dtypes)}.")
    return dtype


def _require_small(count: int) -> None:
    if count > MOST_VALUES:
        raise LimitError(f"This site runs up to {MOST_VALUES:,} (2^20) values, and this is {quoted(count)}.")
