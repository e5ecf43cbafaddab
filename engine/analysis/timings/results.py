"""What a benchmark measured, and its JSON and CSV."""

import csv
import io
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Any

from ...core.trace.data import Origin

COPY = "copy"
"""The name of the contender that only copies the array, to measure the memory's bandwidth."""
CUB, TORCH, NUMBA = LIBRARIES = ("CuPy (CUB)", "PyTorch", "numba.cuda.reduce")
ON_VECTORS = ("column-mean",)
"""The contenders whose n counts vectors, so that their times are no match for the others'."""


@dataclass(frozen=True)
class BenchmarkCase:
    name: str
    """An algorithm, a library or `COPY`."""
    n: int
    block: int | None = None
    """None where a library chooses it."""
    dtype: str = "float32"
    op: str = "sum"
    columns: int = 0
    """The length of a row, if the input is a table. `n` counts the values of all rows."""
    by_column: bool = False
    """Whether each column of the table has its own answer. Otherwise each row has."""


@dataclass(frozen=True)
class Measurement:
    name: str
    n: int
    block: int | None
    dtype: str
    op: str
    nbytes: int
    """The input's size; twice that where as much is written, as by a copy or a scan."""
    median_us: float
    low_us: float
    high_us: float
    """The quartiles: half of the samples lie between `low_us` and `high_us`."""
    samples: int
    host_us: float
    """The median time that the host takes to queue the work. It is no part of the other times."""
    columns: int = 0
    by_column: bool = False

    @property
    def case(self) -> BenchmarkCase:
        return BenchmarkCase(self.name, self.n, self.block, self.dtype, self.op, self.columns, self.by_column)

    @property
    def gb_per_s(self) -> float:
        return self.nbytes / self.median_us / 1e3

    def row(self) -> dict[str, Any]:
        return asdict(self) | {"gb_per_s": round(self.gb_per_s, 3)}


@dataclass(frozen=True)
class Timed:
    measurement: Measurement
    origin: Origin
    exact: bool
    """False where a recording has only other settings than those asked for."""


@dataclass(frozen=True)
class BenchmarkResults:
    origin: Origin
    command: str
    """The command that repeats these measurements."""
    dtype: str
    op: str
    by_size: tuple[Measurement, ...]
    by_block: tuple[Measurement, ...]
    by_type: tuple[Measurement, ...]
    copy: Measurement | None
    skipped: tuple[str, ...] = ()
    """Why each missing contender is missing."""
    wrong: tuple[str, ...] = ()
    """The contenders whose answer was wrong, and which were therefore not timed."""
    by_problem: tuple[Measurement, ...] = ()
    """The measurements of problems other than the plain sum."""

    @property
    def sizes(self) -> list[int]:
        return sorted({m.n for m in self.by_size})

    @property
    def measurements(self) -> list[Measurement]:
        every = (*self.by_size, *self.by_block, *self.by_type, *self.by_problem, *filter(None, [self.copy]))
        return list(dict.fromkeys(every))

    def at(self, n: int) -> dict[str, Measurement]:
        return {m.name: m for m in self.by_size if m.n == n}

    def to_json(self) -> dict[str, Any]:
        return {
            "origin": self.origin.kind,
            "device": self.origin.device,
            "date": self.origin.date,
            "command": self.command,
            "dtype": self.dtype,
            "op": self.op,
            **{sweep: [m.row() for m in getattr(self, sweep)] for sweep in _SWEEPS},
            "copy": self.copy.row() if self.copy else None,
            "skipped": list(self.skipped),
            "wrong": list(self.wrong),
        }

    @classmethod
    def recorded(cls, document: dict[str, Any]) -> "BenchmarkResults":
        """Read what `to_json` wrote. The results are labelled as a recording."""
        by_size, by_block, by_type, by_problem = (
            tuple(map(_measurement, document.get(sweep, ()))) for sweep in _SWEEPS
        )
        return cls(
            Origin("recording", document["device"], document["date"]),
            document["command"],
            document["dtype"],
            document["op"],
            by_size,
            by_block,
            by_type,
            _measurement(document["copy"]) if document["copy"] else None,
            tuple(document["skipped"]),
            tuple(document["wrong"]),
            by_problem,
        )

    def to_csv(self) -> str:
        return as_csv(self.measurements, self.origin)


def as_csv(measurements: Iterable[Measurement], origin: Origin) -> str:
    """Every row says where it was measured, so that none loses its label in a spreadsheet."""
    source = {"origin": origin.kind, "device": origin.device, "date": origin.date}
    last = ("columns", "by_column")
    header = [*(name for name in _FIELDS if name not in last), "gb_per_s", *source, *last]
    text = io.StringIO()
    table = csv.DictWriter(text, header, lineterminator="\n")
    table.writeheader()
    table.writerows(m.row() | source for m in measurements)
    return text.getvalue()


_SWEEPS = ("by_size", "by_block", "by_type", "by_problem")
_FIELDS = [field.name for field in fields(Measurement)]


def _measurement(row: dict[str, Any]) -> Measurement:
    return Measurement(**{name: row[name] for name in _FIELDS if name in row})
