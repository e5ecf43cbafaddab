"""A page's settings in its URL.

    link = Link("explore")
    dtype = st.selectbox("Type", DTYPES, **control(link.choice("dtype", DTYPES, "float32")))
    link.publish()
    with link.reporting():
        report = compute(...)

Streamlit can bind a widget to the URL by itself, but it drops a bad value without a word.
The URL is also how a page comes back as it was left: address.js sees to that.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.core.choices import either, whole
from reduction_lab.engine.core.data.counts import parse_count
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.text import quoted
from reduction_lab.engine.figures.block.step_scenes import OVERLAYS, VIEWS

from .text import plain

LOOKS = {"view": VIEWS, "overlay": OVERLAYS}
"""What the player keeps in the URL that holds for any run."""
PLAYER_KEYS = ("step", *LOOKS)


@dataclass(frozen=True)
class Published:
    """How the last run left a page."""

    values: dict[str, Any]
    address: dict[str, str]


def control(key: str) -> dict[str, Any]:
    """A widget's arguments for a setting. A run that does not draw it must not lose its value."""
    return {"key": key, "persist_state": "session"}


def _address() -> dict[str, str]:
    return {name: text for name, text in st.query_params.items() if name not in PLAYER_KEYS}


def _looks() -> dict[str, str]:
    return {name: text for name, text in st.query_params.items() if text in LOOKS.get(name, ())}


class Link:
    """Each method starts a setting from the URL or its default, and returns its key in the session state."""

    def __init__(self, page: str) -> None:
        self.page = page
        self.defaults: dict[str, Any] = {}
        self.problems: list[str] = []
        last = self._published
        self.arriving = not last or self._went_through_history(last)

    def key(self, name: str) -> str:
        return f"{self.page}-{name}"

    @property
    def _published(self) -> Published | None:
        return st.session_state.get(self.key("published"))

    def _went_through_history(self, last: Published) -> bool:
        """The browser's Back and Forward change the address, and leave every control as it was."""
        untouched = all(st.session_state.get(self.key(k)) == value for k, value in last.values.items())
        return untouched and last.address != _address()

    def choose(self, **values: Any) -> None:
        """Changes settings from a widget's callback."""
        st.session_state.update({self.key(name): value for name, value in values.items()})

    def start_afresh(self) -> None:
        """Forget all that is kept under the page's keys, and take the settings from the URL."""
        for key in [key for key in st.session_state if str(key).startswith(self.key(""))]:
            del st.session_state[key]
        self.arriving = True

    def choice(self, name: str, options: Collection[Any], default: Any) -> str:
        def read(text: str) -> Any:
            for option in options:
                if str(option) == text:
                    return option
            raise InputError(f"Choose {either(tuple(options))}.")

        key = self._start(name, default, read)
        if st.session_state[key] not in (*options, default):  # the options have changed since it was chosen
            st.session_state[key] = default
        return key

    def number(self, name: str, low: int, high: int, default: int) -> str:
        return self._start(name, default, lambda text: whole(parse_count(text), "It", low, high))

    def text(self, name: str, default: str) -> str:
        return self._start(name, default, str)

    def _start(self, name: str, default: Any, read: Callable[[str], Any]) -> str:
        first, self.defaults[name] = name not in self.defaults, default
        self.arriving = self.arriving or self.key(name) not in st.session_state
        if self.arriving and first:
            value = default
            if name in st.query_params:
                try:
                    value = read(st.query_params[name])
                except InputError as error:
                    self.complain(name, f"{error.message} Using {default} instead.")
            st.session_state[self.key(name)] = value
        return self.key(name)

    def complain(self, name: str, reason: str) -> None:
        self.problems.append(
            f"This link has {name}={quoted(st.query_params[name])}, which is not valid. {reason}"
        )

    def check_step(self, steps: int) -> None:
        """The player keeps `step` in the URL by itself, and takes the nearest if it has no such step."""
        if self.arriving and "step" in st.query_params:
            text, last = st.query_params["step"], max(steps - 1, 0)
            if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= last):
                self.complain("step", f"This run has steps 0 to {last}.")

    def publish(self) -> None:
        """Write the settings that are not defaults, but only on a change, since it drops `step`."""
        values = {name: st.session_state[self.key(name)] for name in self.defaults}
        if not self.arriving and (last := self._published) and values != last.values:
            changed = {name: str(value) for name, value in values.items() if value != self.defaults[name]}
            st.query_params.from_dict(changed | _looks())
        st.session_state[self.key("published")] = Published(values, _address())

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows what is wrong with the link, even if the page ends within this block.

        Enter it after the last setting, since it also names the parts of the link that none has claimed.
        """
        known = (*self.defaults, *PLAYER_KEYS)
        for name, options in LOOKS.items():
            if self.arriving and name in st.query_params and name not in _looks():
                self.complain(name, f"Choose {either(options)}.")
        if self.arriving and (unknown := [quoted(name) for name in st.query_params if name not in known]):
            self.problems.append(f"This link has no setting {', '.join(unknown[:5])}. Use {either(known)}.")
        place = st.empty()
        self._show_problems(place)
        # One container, whatever it holds, so that the player below keeps its place and its state.
        with st.container(key="link-reporting"):
            yield
        self._show_problems(place)

    def report(self) -> None:
        """Shows what is wrong with the link, on a page that runs nothing with its settings."""
        with self.reporting():
            pass

    def _show_problems(self, place: DeltaGenerator) -> None:
        if self.problems:
            place.warning("  \n".join(map(plain, self.problems)), icon=":material/link_off:")
