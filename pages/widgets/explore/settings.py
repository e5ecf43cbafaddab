"""The controls for a built-in algorithm's run, which Explore and Compare share."""

import math
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.core.data.counts import parse_count_or_table
from reduction_lab.engine.core.data.patterns import PATTERNS
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.geometry import show, trimmed
from reduction_lab.engine.core.number_types import INPUT_TYPES
from reduction_lab.engine.core.trace.data import Trace
from reduction_lab.engine.kernels import CATALOGUE, OPS

from ..jobs import show_error
from ..link import Link, control
from ..numbers.entry import own_numbers
from ..text import plain

OWN = "own"
MORE = "More settings"
BLOCKS = tuple(sorted({block for algorithm in CATALOGUE.values() for block in algorithm.blocks}))
DATA = {**PATTERNS, OWN: "my own numbers…"}
MOST_SEED = 2**53 - 1
"""What a browser's number field can hold."""
WIDTHS = {"Array size": 108, "Block size": 104, "Type": 240, "Operation": 240, "Data": 240, "Seed": 240}


@dataclass(frozen=True)
class OwnSize:
    """The place where the count of the reader's own numbers is shown, once they have been read."""

    place: DeltaGenerator = field(compare=False)


@dataclass(frozen=True)
class RunSettings:
    size: str | OwnSize
    block: int
    dtype: str
    op: str
    data: str
    seed: int

    def arguments(self, *names: str) -> list[dict[str, Any]]:
        """The keywords of `explore.run` for each algorithm. It ends the page if own numbers are missing."""
        data = self._input(any(CATALOGUE[name].per for name in names))
        return [self.kernel(name) | data for name in names]

    def kernel(self, name: str) -> dict[str, Any]:
        """The keywords that choose the kernel, for `explore.run` or `bench.time_of`."""
        return {
            "algorithm": name,
            "block": self.block,
            "dtype": self.dtype,
            "op": CATALOGUE[name].problem or self.op,
        }

    def _input(self, table: bool) -> dict[str, Any]:
        if isinstance(self.size, OwnSize):
            with st.expander("Your numbers", expanded=True):
                numbers = own_numbers(self.dtype, vectors=table, kept=True)
            with self.size.place:
                _fixed("Array size", None if numbers is None else show(trimmed(numbers.shape)))
            if numbers is None:
                st.info("Type, paste or upload some numbers above, and the kernel runs on them.")
                st.stop()
            return {"data": numbers}
        try:
            return {"n": parse_count_or_table(self.size), "data": self.data, "seed": self.seed}
        except InputError as error:
            show_error(InputError(f"Array size: {error.message}"))
            st.stop()


def algorithm_in(link: Link, name: str, default: str) -> str:
    """What its control holds, for the controls that stand before it."""
    return st.session_state[link.choice(name, CATALOGUE, default)]


def algorithm_control(link: Link, label: str, name: str, default: str) -> str:
    key = link.choice(name, CATALOGUE, default)
    summary = CATALOGUE[st.session_state[key]].summary
    return st.selectbox(
        label, CATALOGUE, format_func=lambda n: CATALOGUE[n].label, **control(key), help=summary
    )


def size_controls(link: Link, *names: str, size: int, block: int) -> tuple[str | OwnSize, int]:
    """A size that the reader has left alone follows the algorithms: some are best seen on several rows."""
    usual = f"4x{block}" if any(CATALOGUE[name].per == "row" for name in names) else str(size)
    key, before = link.text("n", usual), link.key("usual-n")
    if not link.arriving and st.session_state[key] == st.session_state.get(before) != usual:
        st.session_state[key] = usual
    st.session_state[before] = usual
    typed: str | OwnSize
    if st.session_state[link.choice("data", DATA, "digits")] == OWN:
        typed = OwnSize(st.container(width=WIDTHS["Array size"]))
    else:
        limits = (
            "The number of values, such as 1000, 20,000 or 2^20. For a table, give rows and columns, such "
            "as 4x32. The limit is 2^28 on a GPU, and 2^22 on the CPU model."
        )
        typed = st.text_input("Array size", **control(key), help=limits, width=WIDTHS["Array size"])
    threads = st.selectbox(
        "Block size",
        BLOCKS,
        **control(link.choice("block", BLOCKS, block)),
        help=(
            "The number of threads per block. A block is a group of threads that reduces one part of the "
            "array."
        ),
        width=WIDTHS["Block size"],
    )
    return typed, threads


def data_controls(link: Link, *names: str) -> tuple[str, str, str, int]:
    """The type, operation, data and seed. They are folded away, and those that were changed are listed."""
    with st.popover(MORE, icon=":material/tune:"):
        dtype, op, data, seed = _folded_controls(link, *names)
    words = {"dtype": dtype, "op": op, "data": DATA[data].rstrip("…"), "seed": f"seed {seed}"}
    if all(CATALOGUE[name].problem for name in names):
        del words["op"]
    if data == OWN:
        del words["seed"]
    changed = [
        text for name, text in words.items() if st.session_state[link.key(name)] != link.defaults[name]
    ]
    st.container(key="changed-settings").caption(plain(" · ".join(changed)))
    return dtype, op, data, seed


def _folded_controls(link: Link, *names: str) -> tuple[str, str, str, int]:
    dtype = st.selectbox(
        "Type", INPUT_TYPES, **control(link.choice("dtype", INPUT_TYPES, "float32")), width=WIDTHS["Type"]
    )
    op, problems = link.choice("op", OPS, "sum"), {CATALOGUE[name].problem for name in names}
    if all(problems):
        _fixed("Operation", problems.pop() if len(problems) == 1 else None)
    else:
        st.selectbox("Operation", OPS, **control(op), width=WIDTHS["Operation"])
    data = st.selectbox(
        "Data",
        DATA,
        format_func=DATA.__getitem__,
        **control(link.choice("data", DATA, "digits")),
        width=WIDTHS["Data"],
    )
    seed = link.number("seed", 0, MOST_SEED, 0)
    if data == OWN:
        _fixed("Seed", None)
    else:
        st.number_input(
            "Seed",
            0,
            MOST_SEED,
            **control(seed),
            help="Another seed gives other random values.",
            width=WIDTHS["Seed"],
        )
    return dtype, st.session_state[op], data, st.session_state[seed]


def recorded_controls(trace: Trace) -> None:
    """In the controls' place, the settings of a saved run. It may be a lesson's, or anyone's own kernel."""
    data = trace.settings.get("data")
    _fixed("Array size", trace.settings.get("n", trace.n))
    _fixed("Block size", math.prod(trace.passes[0].block) if trace.passes else None)
    st.container(key="shown-title").text_input("Algorithm", trace.title, disabled=True)
    with st.popover(MORE, icon=":material/tune:"):
        _fixed("Type", trace.dtype)
        _fixed("Operation", trace.op)
        _fixed("Data", PATTERNS.get(str(data), data))
        _fixed("Seed", trace.settings.get("seed"))


def _fixed(label: str, value: object) -> None:
    """A setting that the data has decided. It is blank where there is none."""
    st.text_input(label, "" if value is None else str(value), disabled=True, width=WIDTHS[label])
