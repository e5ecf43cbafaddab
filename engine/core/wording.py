"""Messages that name settings. The command, a notebook and the page each have their own word for one."""

from dataclasses import dataclass
from typing import Literal, Self

from .check_settings import CHECK_SETTINGS

Audience = Literal["command", "python", "page", "exercise"]
"""An exercise fixes its settings, so it gets no advice on changing them."""

LABELS = {name: each.label for name, each in CHECK_SETTINGS.items()}
"""The page's control for each setting."""


@dataclass(frozen=True)
class Option:
    """A setting, perhaps with a value. For `arg`, the value is that of the kernel's `parameter`."""

    name: str
    value: str = ""
    parameter: str = ""

    def worded(self, audience: Audience) -> str:
        name, value = self.name, f"{self.parameter}={self.value}" if self.parameter else self.value
        if audience == "python" and self.parameter:
            quote = "" if self.value.isupper() else '"'
            return f'args={{"{self.parameter}": {quote}{self.value}{quote}}}'
        if audience == "python":
            return f"{name}={value}" if value.isdigit() or not value else f'{name}="{value}"'
        if audience != "page":
            return f"--{name.replace('_', '-')} {value}".strip()
        if self.value == "ROLE":
            return "another role under “Launch and parameters”"
        return f"{value} under “{LABELS[name]}”" if self.parameter else f"“{LABELS[name]}” {value}".strip()


@dataclass(frozen=True)
class Verb:
    typed: str
    on_page: str

    def worded(self, audience: Audience) -> str:
        return self.on_page if audience == "page" else self.typed


give, Give = Verb("give ", "set "), Verb("Give ", "Set ")


class Message(str):
    """Text and settings in turn. As a plain string, it speaks to a notebook."""

    parts: tuple["str | Option | Verb", ...]

    def __new__(cls, *parts: "str | Option | Verb") -> Self:
        message = super().__new__(cls, "".join(worded(part, "python") for part in parts))
        message.parts = parts
        return message

    def __getnewargs__(self) -> tuple["str | Option | Verb", ...]:  # type: ignore[override]
        return self.parts

    def worded(self, audience: Audience) -> str:
        return "".join(worded(part, audience) for part in self.parts)


class Advice(Message):
    """The part of a message that says which setting to change."""

    def worded(self, audience: Audience) -> str:
        return "" if audience == "exercise" else super().worded(audience)


def worded(text: str | Option | Verb, audience: Audience) -> str:
    return text.worded(audience) if isinstance(text, Message | Option | Verb) else text


def settings_in(text: str | Option | Verb) -> tuple[str, ...]:
    if isinstance(text, Message):
        return tuple(name for part in text.parts for name in settings_in(part))
    return (text.name,) if isinstance(text, Option) else ()
