"""The controls for a built-in algorithm's run, which Explore and Compare share."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.number_types import DTYPES
from reduction_lab.engine.data.counts import parse_count
from reduction_lab.engine.data.patterns import PATTERNS
from reduction_lab.engine.kernels import CATALOGUE, OPS

from .jobs import show_error
from .link import Link
from .numbers import own_numbers

OWN = "own"
BLOCKS = tuple(sorted({block for algorithm in CATALOGUE.values() for block in algorithm.blocks}))
DATA = {**PATTERNS, OWN: "my own numbers…"}
MOST_SEED = 2**53 - 1
"""What a browser's number field can hold."""


@dataclass(frozen=True)
class Settings:
    size: str
    block: int
    dtype: str
    op: str
    data: str
    seed: int

    def arguments(self, vectors: bool = False) -> dict[str, Any]:
        """For `explore.run`. Asks for the reader's own data if need be, and ends the page until it comes."""
        common = {"block": self.block, "dtype": self.dtype, "op": self.op}
        if self.data == OWN:
            with st.expander("Your numbers", expanded=True):
                numbers = own_numbers(self.dtype, vectors=vectors)
            if numbers is None:
                st.info("Type, paste or upload some numbers above, and the kernel runs on them.")
                st.stop()
            return {**common, "data": numbers}
        try:
            return {**common, "n": parse_count(self.size), "data": self.data, "seed": self.seed}
        except InputError as error:
            show_error(InputError(f"Array size: {error.message}"))
            st.stop()


def algorithm_control(link: Link, label: str, name: str, default: str) -> str:
    key = link.choice(name, CATALOGUE, default)
    summary = CATALOGUE[st.session_state[key]].summary
    return st.selectbox(label, CATALOGUE, format_func=lambda n: CATALOGUE[n].title, key=key, help=summary)


def size_controls(link: Link, size: int, block: int) -> tuple[str, int]:
    own = st.session_state[link.choice("data", DATA, "digits")] == OWN
    typed = st.text_input(
        "Array size",
        key=link.text("n", str(size)),
        help="How many values to reduce, written like 1000, 20,000 or 2^20. "
        "Up to 2^28 on a GPU, and 2^22 on the CPU model.",
        disabled=own,
        width=108,
    )
    threads = st.selectbox(
        "Block size",
        BLOCKS,
        key=link.choice("block", BLOCKS, block),
        help="Threads in one block. They reduce their part of the array in a small, fast shared memory.",
        width=104,
    )
    return typed, threads


def data_controls(link: Link) -> tuple[str, str, str, int]:
    dtype = st.selectbox("Type", DTYPES, key=link.choice("dtype", DTYPES, "float32"), width=108)
    op = st.selectbox("Operation", OPS, key=link.choice("op", OPS, "sum"), width=90)
    data = st.selectbox(
        "Data", DATA, format_func=DATA.__getitem__, key=link.choice("data", DATA, "digits"), width=200
    )
    seed = st.number_input(
        "Seed", 0, MOST_SEED, key=link.number("seed", 0, MOST_SEED, 0), disabled=data == OWN, width=64
    )
    return dtype, op, data, seed
