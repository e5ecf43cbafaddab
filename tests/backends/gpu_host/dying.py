"""Jobs for a real worker process whose driver is the stand-in."""

from reduction_lab.engine.backends.gpu import device, driver
from reduction_lab.tests.backends.gpu_host.conftest import Driver


def warm():
    stand_in = Driver()
    driver.library = lambda: stand_in
    device.missing_driver = lambda: None
    device.current()


def fail(*functions):
    driver.library().failing.update(dict.fromkeys(functions, 999))


def forget_the_card():
    """As in a process that started while the driver was still asleep."""
    fail("cuInit")
    device.current.cache_clear()


def always_fail():
    fail("cuMemAlloc_v2")
    driver.allocate(1)
