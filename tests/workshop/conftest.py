import pytest

from reduction_lab.engine.compiler import numba_kernel
from reduction_lab.engine.grading import marking


@pytest.fixture
def no_compiler(monkeypatch):
    """As on macOS: a kernel that does not come with the package is an error."""
    for module in (numba_kernel, marking):
        monkeypatch.setattr(module, "compiler_version", lambda: None)
    numba_kernel.kernel_of.cache_clear()
