"""The reader's work on Your kernel, as the session holds it. The browser keeps it too (desk.js).

Within one draft, the browser edits the text and the settings, and the session only adds headers. Either may
begin another draft by taking a later turn. The browser's turns are odd and the session's are even, so both
agree on which draft is the latest.
"""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import streamlit as st

EDITOR = "own-editor"
Asked = Literal["check", "sweep"]


@dataclass
class Work:
    """All that is checked."""

    text: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    """The settings that were given, as they were typed."""
    roles: dict[str, str] = field(default_factory=dict)
    """The values that were given for the kernel's parameters and constants."""
    headers: dict[str, str] = field(default_factory=dict)
    name: str = ""
    """The name of the file or the example that it came from."""


@dataclass
class Draft(Work):
    """The work in hand."""

    turn: int = 0
    """0 until the browser has said what it holds."""
    checked: str | None = None
    """The text as it was when the reader last asked for a check."""
    asked: Asked | None = None
    """What the reader has asked for, until the page has begun on it."""
    example: Work | None = None
    replaced: Work | None = None
    """The reader's own work, if an example has taken its place."""
    earlier: Work | None = None
    """What a paste or a file has just replaced: its settings are offered, and never carried over unasked."""
    session: str = field(default_factory=lambda: uuid.uuid4().hex)
    numbers_version: int = 0
    """Counts the times that a new draft brought other typed numbers."""

    @property
    def work(self) -> Work:
        """A copy, which later edits leave alone."""
        return Work(self.text, dict(self.fields), dict(self.roles), dict(self.headers), self.name)

    def begin(self, work: Work, check: bool = False) -> None:
        """The draft that this replaces stays in the browser's history."""
        self._take(work, self.turn + 2 - self.turn % 2, "check" if check else None)

    def begin_example(self, work: Work) -> None:
        own = self.work if self.text.strip() and self.work != self.example else self.replaced
        self.begin(work, check=True)
        self.example, self.replaced = work, own

    def take_earlier(self) -> None:
        if self.earlier:
            self.begin_with(self.earlier.fields, self.earlier.roles)

    def begin_with(self, fields: Mapping[str, object], roles: Mapping[str, str] | None = None) -> None:
        """Begins a draft with the same text and these further settings."""
        changed = self.fields | {name: str(value) for name, value in fields.items()}
        work = replace(self.work, fields=changed, roles={**self.roles, **(roles or {})})
        self.begin(work, check=self.checked == self.text)

    def ask(self, asked: Asked = "check") -> None:
        self.asked, self.checked = asked, self.text if self.turn else None

    def to_json(self) -> dict[str, Any]:
        state = {"checked": self.checked == self.text, "example": self.work == self.example}
        return {**vars(self.work), **state, "turn": self.turn}

    def receive(self, sent: Mapping[str, Any]) -> None:
        if sent["turn"] == self.turn:
            self.text, self.fields, self.roles = sent["text"], dict(sent["fields"]), dict(sent["roles"])
        elif sent["turn"] > self.turn:
            work = Work(sent["text"], sent["fields"], sent["roles"], sent["headers"], sent["name"])
            # Check may be what woke a new session, before that knew of any text.
            waiting = None if self.turn else self.asked
            self._take(work, sent["turn"], waiting or ("check" if sent["checked"] else None))
            self.example = work if sent["example"] else None

    def _take(self, work: Work, turn: int, asked: Asked | None) -> None:
        if work != self.work:
            self.replaced = None
        if work.fields:
            self.earlier = None
        elif self.fields:
            self.earlier = None if self.example and self.fields == self.example.fields else self.work
        if work.fields.get("numbers") != self.fields.get("numbers"):
            self.numbers_version += 1
        self.text, self.fields = work.text, dict(work.fields)
        self.roles, self.headers = dict(work.roles), dict(work.headers)
        self.name, self.turn = work.name, turn
        self.asked, self.checked = asked, work.text if asked else None


def current_draft() -> Draft:
    """The draft with the browser's latest edit, which may arrive with the click whose callback calls this."""
    draft = st.session_state.setdefault("own-draft", Draft())
    if sent := st.session_state.get(EDITOR, {}).get("draft"):
        draft.receive(sent)
    return draft


def ask(asked: Asked = "check") -> None:
    current_draft().ask(asked)
