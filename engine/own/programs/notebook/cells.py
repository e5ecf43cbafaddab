"""Runs one cell after another, by what its first line says it is."""

import re
import sys
from pathlib import Path
from types import FrameType, ModuleType

from ....core.text import quoted
from ....core.trace.journal import HostCall
from ..device import Device
from ..numba.as_python import print_traceback
from ..numba.other_libraries import name_as_lacking
from .python_cells import MAGIC, SHELL, TIMERS, compile_cell
from .shell import Shell, words_of

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*|//.*)?\n)*[ \t]*%%(\w+)(.*)\n?")
"""Colab lets comments stand before it."""
_VARIABLE = re.compile(r"\{([^{}]+)\}|\$(\w+)")


class NotebookCells:
    def __init__(self, device: Device, folder: Path) -> None:
        self._device, self._shell = device, Shell(device, folder)
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        vars(self._main).update({SHELL: self._shell_line, MAGIC: self._magic_line, "display": print})
        sys.path[:0] = str(self._shell.files.folder), str(folder)

    def run(self, name: str, text: str) -> bool:
        """Returns whether the next cell should run."""
        if not (magic := _CELL_MAGIC.match(text)):
            return self._python(name, text)
        kind, words, body = magic[1], words_of(magic[2]), text[magic.end() :]
        call = HostCall(f"%%{kind}", name, text.count("\n", 0, magic.start(1)) + 1)
        if kind in (*TIMERS, "capture"):
            self._note_timer(call)
            return self._python(name, "\n" * call.line + body)
        if kind in ("writefile", "file") and (files := [word for word in words if word[:1] != "-"]):
            self._shell.files.write(call, files[0], body, append=bool({"-a", "--append"} & {*words}))
        elif kind in ("cuda", "cu", "cuda_group_save"):
            self._cuda(call, words, body)
        elif kind in ("shell", "bash", "sh"):
            self._shell.run_script(call, body)
        else:
            self._skip(call, "cell")
        return True

    def finish(self) -> int:
        """Returns the status of the first C++ program that failed, or 0."""
        return self._shell.finish()

    def _python(self, name: str, text: str) -> bool:
        try:
            for code in compile_cell(name, text):
                exec(code, vars(self._main))
        except Exception as error:
            print_traceback(error)
            name_as_lacking(self._device, error)
            if isinstance(error, ModuleNotFoundError):  # Colab has many, and `!pip install` was skipped
                self._device.give_up(f"{name} needs the module {error.name}, which is not installed here.")
            return False
        return True

    def _cuda(self, call: HostCall, words: list[str], body: str) -> None:
        """The cells of nvcc4jupyter. One with a name is only saved."""
        if name := _option(words, "-n", "--name"):
            self._shell.files.write(call, f"{_option(words, '-g', '--group') or 'src'}/{name}", body)
        else:
            self._shell.files.write(call, "cell.cu", body)
            self._shell.build_and_run(call, ["cell.cu", *self._compiler_arguments(words)])

    def _compiler_arguments(self, words: list[str]) -> list[str]:
        shared = self._shell.files.folder / "shared"
        return [*words_of(_option(words, "-c", "--compiler-args")), f"-I{shared}", *self._sources(shared)]

    @staticmethod
    def _sources(folder: Path) -> list[str]:
        return sorted(map(str, folder.glob("*.cu")))

    def _shell_line(self, command: str) -> None:
        caller = sys._getframe(1)
        self._shell.run_line(_call_in(caller, "!"), _VARIABLE.sub(lambda v: _value(v, caller), command))

    def _magic_line(self, command: str) -> None:
        kind, *words = words_of(command) or [""]
        call = _call_in(sys._getframe(1), f"%{kind}")
        if kind in TIMERS:
            self._note_timer(call)
        elif kind == "cuda_group_run":
            sources = self._sources(self._shell.files.folder / Path(_option(words, "-g", "--group")).name)
            self._shell.build_and_run(call, [*sources, *self._compiler_arguments(words)])
        else:
            self._skip(call, "line")

    def _note_timer(self, call: HostCall) -> None:
        self._device.note(HostCall(""), f"{call.name} was skipped. The code under it ran once, as it is.")

    def _skip(self, call: HostCall, what: str) -> None:
        self._device.note(call, f"Skipped the {quoted(call.name)} {what} on {call.place()}.")


def _call_in(frame: FrameType, name: str) -> HostCall:
    return HostCall(name, frame.f_code.co_filename, frame.f_lineno)


def _value(variable: re.Match[str], frame: FrameType) -> str:
    """As in IPython, `{n}` and `$n` stand for Python's values, and stay as they are if they have none."""
    try:
        return str(eval(variable[1] or variable[2], frame.f_globals, frame.f_locals))
    except Exception:
        return variable[0]


def _option(words: list[str], *spellings: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        spelling, equals, value = word.partition("=")
        if spelling in spellings:
            return value if equals else following
    return ""
