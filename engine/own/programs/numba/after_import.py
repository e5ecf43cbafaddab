"""Calls a function as soon as a module has been imported, whoever imports it."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def after_import(name: str, then: Callable[[ModuleType], None]) -> None:
    sys.meta_path.insert(0, _Watch(name, then))


def come_first() -> None:
    """Ahead of a finder that has been added since, and that might answer for a watched module."""
    sys.meta_path.sort(key=lambda finder: not isinstance(finder, _Watch))


@dataclass(eq=False)
class _Watch(MetaPathFinder):
    name: str
    then: Callable[[ModuleType], None]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.name:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        if not (spec := next(filter(None, specs), None)):
            return None
        loader: Any = copy(spec.loader)
        load = loader.exec_module

        def load_and_tell(module: ModuleType) -> None:
            load(module)
            self.then(module)

        loader.exec_module = load_and_tell
        spec.loader = loader
        return spec
