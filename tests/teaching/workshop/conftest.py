import pytest

from reduction_lab.engine.compiler.numba import built_in
from reduction_lab.engine.teaching.grading import marking


@pytest.fixture
def no_compiler(monkeypatch):
    """As on macOS: a kernel that does not come with the package is an error."""
    for module in (built_in, marking):
        monkeypatch.setattr(module, "compiler_version", lambda: None)
    built_in.kernel_of.cache_clear()
