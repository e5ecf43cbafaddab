"""Numba scripts. Numba itself runs, so its typing, arrays, errors and warnings are its own: what it asks
of the driver goes to the modelled device instead. `stand_in` lists the places."""

import os
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from ....core.errors import CompileError
from ....core.trace.journal import HostCall
from ..device import Device
from ..program import HostProgram
from . import other_libraries
from .after_import import after_import
from .as_python import run_as_python

_SIMULATOR = "NUMBA_ENABLE_CUDASIM"


def run(program: HostProgram, device: Device) -> int:
    if not find_spec("numba_cuda"):
        raise CompileError(
            "A Numba script needs numba-cuda, which is not installed. "
            "NVIDIA offers it for Linux and Windows only."
        )
    stand_in_for_driver(device)
    return run_as_python(program, partial(other_libraries.name_as_lacking, device))


def stand_in_for_driver(device: Device) -> None:
    """From now on, a Numba that this process imports runs on the modelled device."""
    # Tests read this variable themselves, to skip what the simulator cannot do.
    os.environ.pop(_SIMULATOR, None)
    # A script may configure Numba before it imports it, so we must not import it first.
    after_import("numba.core.config", lambda config: _keep_simulator_off(config, device))
    after_import("numba.cuda", lambda _: import_module(".stand_in", __name__).install(device))
    plugins = os.environ.get("PYTEST_PLUGINS"), f"{__name__}.pytest_plugin"
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))
    other_libraries.note_imports(device)


def _keep_simulator_off(config: ModuleType, device: Device) -> None:
    """Whether a variable, a configuration file or an assignment asks for it, now or later."""

    def asked(module: ModuleType) -> int:
        if vars(module).pop("ENABLE_CUDASIM", 0):
            device.note(HostCall(""), f"{_SIMULATOR} was ignored: the launches ran on the CPU model.")
        return 0

    config.__class__ = type("Config", (ModuleType,), {"ENABLE_CUDASIM": property(asked, lambda *_: None)})
