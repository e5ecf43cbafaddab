"""Loaded by a pytest that runs under `exec`, so that none of its tests gets past the modelled device."""

from collections.abc import Generator

import pytest

from .after_import import come_first

come_first()  # pytest imports by itself whatever matches `python_files`


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    """The processes that `-n` would start have no modelled device."""
    if hasattr(config.option, "numprocesses"):
        config.option.numprocesses = 0
    return (yield)
