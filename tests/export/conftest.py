"""Runs that the export tests share."""

from dataclasses import replace

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.teaching import lessons

MARKUP = '</script><!--<img src=x onerror="window.hit=1"> & $x$ ]]>'


@pytest.fixture(scope="session")
def small():
    """0 to 7 in one block. After its steps, cell 0 holds 0, 4, 12, 28 and 28."""
    return explore.run(n=8, block=8, data="arange", backend="model")


@pytest.fixture(scope="session")
def fault():
    return lessons.lesson("unwritten-tail", backend="model")


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def hostile(small):
    """Markup, and characters that XML cannot hold, wherever a user's text can be."""
    trace, odd = small.trace, MARKUP + "\x00\x1b\ud800\uffff"
    source = "".join(f"{line}  # {MARKUP}\x0c\n" for line in trace.source.splitlines())
    return Report(replace(trace, title=odd, settings={"data": odd}, source=source), notes=(odd,))
