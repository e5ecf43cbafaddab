"""Runs a script or a module in this process, as `python` would have."""

import runpy
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from traceback import walk_tb
from types import ModuleType, TracebackType

from ....core.errors import InputError, LimitError
from ....core.text import quoted
from ..full_disk import full_disk_words, is_full_disk
from ..program import HostProgram
from .host_lines import is_ours


def run_as_python(program: HostProgram, failed: Callable[[Exception], None]) -> int:
    """`failed` hears of an exception that ends the program."""
    sys.argv = [program.name, *program.arguments]
    sys.path.insert(0, str(Path.cwd() if program.is_module else Path(program.name).resolve().parent))
    try:
        if program.is_module:
            runpy.run_module(program.name, run_name="__main__", alter_sys=True)
        else:
            _run_script(Path(program.name).absolute())
        _flush_output()
    except Exception as error:
        if isinstance(error, ImportError) and _is_runpys_own(error, program):
            raise InputError(f"Cannot run the module {quoted(program.name, 200)}: {error}.") from None
        print_traceback(error)
        failed(error)
        return 1
    return 0


def print_traceback(error: Exception) -> None:
    """Prints it as Python would have, without Reduction Lab's own frames. A full disk is an error of ours."""
    if isinstance(error, OSError) and is_full_disk(error):
        raise LimitError(full_disk_words(error.strerror, "The program's output"))
    each: BaseException | None = error
    while each is not None:  # Python keeps this chain free of circles
        each.__traceback__ = _without_our_frames(each.__traceback__)
        each = each.__context__
    sys.excepthook(type(error), error, error.__traceback__)


def _flush_output() -> None:
    if sys.__stdout__ and not sys.__stdout__.closed:
        sys.__stdout__.flush()


def _is_runpys_own(error: ImportError, program: HostProgram) -> bool:
    """Whether the module itself was not found, rather than something that it imports."""
    *_, (innermost, _) = walk_tb(error.__traceback__)
    return program.is_module and innermost.f_globals is vars(runpy)


def _run_script(path: Path) -> None:
    """Unlike `runpy.run_path`, it leaves `__main__` in place for threads and exit handlers."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=str(path), __loader__=SourceFileLoader("__main__", str(path)))
    exec(compile(path.read_bytes(), path, "exec"), vars(main))


def _without_our_frames(traceback: TracebackType | None) -> TracebackType | None:
    entries = []
    while traceback:
        entries.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(entries):
        if not is_ours(entry.tb_frame):
            traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback
