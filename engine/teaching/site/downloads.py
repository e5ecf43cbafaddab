"""What a visitor takes away from the site: the wheel, and a starter notebook that installs it."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from ...core.errors import InputError
from ...core.text import quoted
from . import folder
from .wheel import wheel, wheel_name

STARTER = "starter.ipynb"
_COLAB = "https://colab.research.google.com/github"
_HOST = re.compile(r"[A-Za-z0-9.-]+(:\d+)?")
_ON_GITHUB = re.compile(r"https://github\.com(/[\w.-]+/[\w.-]+/blob/\S+\.ipynb)")


@dataclass(frozen=True)
class Addresses:
    """Where things are published. Each is empty if it is not known."""

    site: str = ""
    repository: str = ""
    notebook: str = ""
    """A copy of the starter notebook on GitHub. Colab opens a link to that, and none to another host."""

    def __post_init__(self) -> None:
        for what, text in (("site's address", self.site), ("repository", self.repository)):
            if text and not _is_web_address(text):
                raise InputError(f"The {what} is not a public web address, such as https://example.org/lab.")
        if self.site and (
            not _HOST.fullmatch(urlsplit(self.site).netloc) or re.search(r"[?#]|\.html$", self.site)
        ):
            raise InputError(
                "The site's address is that of its folder, such as https://example.org/lab; "
                f"not {quoted(self.site, 200)}."
            )
        if self.notebook and not _ON_GITHUB.fullmatch(self.notebook):
            raise InputError(
                "Colab opens notebooks from GitHub only. Give an address such as "
                f"https://github.com/OWNER/REPOSITORY/blob/BRANCH/{STARTER}."
            )
        if self.notebook and not self.site:
            raise InputError("A notebook in Colab installs from the site, so give the site's --address too.")

    @property
    def wheel(self) -> str:
        """What pip is given. It has no character that a shell or IPython would act on."""
        return quote(f"{self.site.rstrip('/')}/{wheel_name()}", safe=":/%") if self.site else wheel_name()

    @property
    def colab(self) -> str:
        return _ON_GITHUB.sub(rf"{_COLAB}\1", self.notebook)


def names() -> list[str]:
    return [wheel_name(), STARTER]


def files(addresses: Addresses) -> dict[str, bytes]:
    """Each ends with its seal, so that a later build knows that it may replace it."""
    notebook = Path(__file__).with_name(STARTER).read_text(encoding="utf-8")
    notebook = notebook.replace("WHEEL_ADDRESS", addresses.wheel)
    # The metadata comes last in the notebook, and its seal is the last entry of that.
    notebook = notebook.rstrip().removesuffix("}").rstrip().removesuffix("}").rstrip()
    room = len(folder.sealed(b"", wheel_name()))
    return {
        wheel_name(): folder.sealed(wheel(bytes(room))[:-room], wheel_name()),
        STARTER: folder.sealed(notebook.encode(), STARTER),
    }


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        fit = parts.scheme in ("http", "https") and parts.hostname and not parts.username
    except ValueError:
        return False
    return bool(fit) and text.isprintable() and " " not in text
