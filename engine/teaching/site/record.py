"""What the site is made of. A job runs kernels and gives views; a page shows one at a time."""

import gzip
import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ..layouts.parts import Settings

DATA = "reduction-lab-data"
"""The folder of everything that is loaded on demand."""


@dataclass(frozen=True)
class Machine:
    backend: str
    gpu: str = ""
    """The name of the GPU that runs the kernels, if one does."""
    live: bool = False
    """Whether the site also runs kernels in the visitor's browser, so its controls offer everything."""


@dataclass
class Made:
    views: list[tuple[dict[str, str], str]] = field(default_factory=list)
    """The settings and the file of each view."""
    files: dict[str, bytes] = field(default_factory=dict)

    def store(self, text: str) -> str:
        """Gives the name of the file that holds the text."""
        return self.store_packed(gzip.compress(text.encode(), 6, mtime=0))

    def store_packed(self, packed: bytes) -> str:
        self.files[name := data_name(packed)] = packed
        return name

    def show(self, settings: Settings, *markup: str) -> None:
        self.views.append(
            ({name: str(value) for name, value in settings.items()}, self.store("".join(markup)))
        )


def data_name(packed: bytes) -> str:
    """By its content, so no cache is ever stale. Some hosts would unpack a file that ended in .gz."""
    return f"{DATA}/{hashlib.sha256(packed).hexdigest()[:16]}.bin"


@dataclass(frozen=True)
class Job:
    page: str
    name: str
    make: Callable[[], Made]
    """It is pickled, to run in a worker."""
    alone: bool = False
    """It times a GPU and the host's calls, so nothing else may run meanwhile."""


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    about: str
    """For the home page, and for a search engine."""
    jobs: Callable[[Machine], Iterable[Job]]
    """In the order of their views: where an address leaves a choice, the first view is shown."""
    settings: tuple[str, ...] = ()
    """Those that an address can have, from the one that matters most."""
    live: bool = False
    """Whether a live site can compute this page at any settings."""

    @property
    def file(self) -> str:
        return f"{self.name}.html"
