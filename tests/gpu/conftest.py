"""Everything in this folder runs on a real GPU, and is skipped without one."""

import pytest

from reduction_lab.engine.backends import gpu


@pytest.fixture(autouse=True, scope="session")
def device():
    found = gpu.find_device()
    if isinstance(found, gpu.Absent):
        pytest.skip(found.reason)
    return found
