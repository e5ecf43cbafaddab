"""What the program did, written down as it goes, so that a crash loses none of it."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, entry: object) -> None:
        with self.path.open("ab") as file:
            file.write(pickle.dumps(entry))

    def __iter__(self) -> Iterator:
        """The last entry may have been cut short."""
        with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), self.path.open("rb") as file:
            while True:
                yield pickle.load(file)
