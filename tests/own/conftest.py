from functools import partial
from pathlib import Path

import pytest

from reduction_lab.engine.own.checker import run as checker


@pytest.fixture
def check():
    return partial(checker.check, backend="model", seconds=120)


@pytest.fixture
def case():
    """The text of a file in tests/cases."""
    return lambda name: (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8")
