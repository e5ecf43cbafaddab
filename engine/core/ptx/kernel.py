"""A compiled kernel: all that either back end needs to run it."""

from dataclasses import dataclass, field

from .dialects import DIALECTS, Dialect, LanguageName
from .source_facts import SourceFacts

SOURCE_NAMES = {name: dialect.file_name for name, dialect in DIALECTS.items()}


@dataclass(frozen=True)
class Kernel:
    name: str
    """As written in the source."""
    entry: str
    """As written in the PTX."""
    language: LanguageName
    source: str
    """The text that the PTX's line numbers refer to."""
    ptx: str
    facts: SourceFacts = field(default=SourceFacts(), compare=False, repr=False)
    checking_ptx: str = field(default="", repr=False)
    """The same kernel with the markers of `markers.py`, if it needs any."""
    checking_failed: bool = False
    """Whether it needs markers, but did not compile with them."""
    older_card_ptx: str = field(default="", repr=False)
    """What the GPU runs, if it is too old for `ptx`. It gives the same values by other instructions."""

    @property
    def arrays_carry_shape(self) -> bool:
        """Whether the kernel can ask its arrays for their sides."""
        return self.dialect.arrays_carry_shape or bool(self.facts.accessors)

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.language]
