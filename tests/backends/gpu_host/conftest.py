"""What can be tested of the GPU code without a GPU, on a stand-in for the driver's library."""

import ctypes
from collections import OrderedDict

import pytest

from reduction_lab.engine.backends.gpu import device, driver, launch, module

ERRORS = {
    2: b"OUT_OF_MEMORY",
    34: b"STUB_LIBRARY",
    46: b"DEVICE_UNAVAILABLE",
    100: b"NO_DEVICE",
    218: b"INVALID_PTX",
    600: b"NOT_READY",
    700: b"ILLEGAL_ADDRESS",
    803: b"SYSTEM_DRIVER_MISMATCH",
    999: b"UNKNOWN",
}


class Driver:
    """Its memory is the host's, and its kernels do nothing. `failing` gives a function's status."""

    def __init__(self):
        self.version, self.cards, self.room = 13000, [("Test card", 8, 6)], 1 << 26
        self.failing, self.memory, self.freed, self.images = {}, {}, [], []
        self.launches, self.retired = 0, False

    def __getattr__(self, name):
        def function(*args):
            if name not in self.failing and hasattr(type(self), f"_{name}"):
                return getattr(self, f"_{name}")(*(getattr(arg, "_obj", arg) for arg in args)) or 0
            return self.failing.get(name, 0)

        return function

    def _cuGetErrorName(self, status, name):
        name.value = b"CUDA_ERROR_" + ERRORS[status]

    def _cuGetErrorString(self, status, text):
        text.value = b"in the driver's words"

    def _cuDriverGetVersion(self, version):
        version.value = self.version

    def _cuDeviceGetCount(self, count):
        count.value = len(self.cards)

    def _cuDeviceGet(self, card, ordinal):
        card.value = ordinal

    def _cuDeviceGetName(self, name, _, card):
        name.value = self.cards[card][0].encode()

    def _cuDeviceGetAttribute(self, value, attribute, card):
        value.value = {75: self.cards[card][1], 76: self.cards[card][2], 97: 65536}.get(attribute, 1)

    def _cuFuncGetAttribute(self, value, attribute, _):
        value.value = 1024 if attribute == 0 else 0

    def _cuModuleLoadDataEx(self, _, image, *options):
        self.images.append(image.decode())

    def _cuModuleLoadData(self, _, image):
        self.images.append(image)

    def _cuModuleGetGlobal_v2(self, address, size, *_):
        size.value = 16
        self._cuMemAlloc_v2(address, size)

    def _cuLaunchKernel(self, *_):
        self.launches += 1

    def _cuMemGetInfo_v2(self, free, _):
        free.value = self.room

    def _cuMemAlloc_v2(self, address, size):
        if size.value > self.room:
            return 2
        block = ctypes.create_string_buffer(b"\xab" * size.value, size.value)
        address.value = ctypes.addressof(block)
        self.memory[address.value] = block
        return 0

    def _cuMemFree_v2(self, address):
        self.freed.append(self.memory.pop(address.value).raw)

    def _cuMemsetD8_v2(self, address, byte, size):
        ctypes.memset(address.value, byte, size.value)

    def _cuMemcpyHtoD_v2(self, to, source, size):
        ctypes.memmove(to.value, source.value, size.value)

    _cuMemcpyDtoH_v2 = _cuMemcpyHtoD_v2


@pytest.fixture
def cuda(monkeypatch):
    stand_in = Driver()
    monkeypatch.setattr(driver, "library", lambda: stand_in)
    monkeypatch.setattr(device.sys, "platform", "linux")
    monkeypatch.setattr(module, "_loaded", OrderedDict())
    monkeypatch.setattr(launch, "retire", lambda: setattr(stand_in, "retired", True))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    device.current.cache_clear()
    yield stand_in
    device.current.cache_clear()
