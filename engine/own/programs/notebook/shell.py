"""The shell lines of a notebook. Those that build a program with nvcc or run one are done on the model.

No line is ever handed to a shell.
"""

import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from pathlib import Path, PurePosixPath

from ....core.errors import LabError
from ....core.text import quoted
from ....core.trace.journal import HostCall
from ..calls import Unfinished
from ..cpp import run_built
from ..cpp.build import Built, build
from ..cpp.command_line import is_source, read_command_line
from ..device import Device
from ..program import Flag, HostProgram
from .files import CellFiles, plain_name

_SEPARATORS = {"&&", "||", ";", "&"}
_WRAPPERS = {"time", "nvprof", "nsys", "ncu", "compute-sanitizer", "cuda-memcheck", "timeout", "stdbuf"}
"""These run the program that they are given."""
_REDIRECTION = re.compile(r"[<>|&]+")


def words_of(text: str) -> list[str]:
    """Splits a line as a shell would, with operators such as `&&` as words of their own."""
    lexer = shlex.shlex(re.sub(r"\s\d(?=>)", " ", text), posix=True, punctuation_chars=";&|<>")
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # a quotation mark is not closed
        return text.split()


@dataclass(frozen=True)
class _Object:
    """What `nvcc -c` would have compiled. That is put off until it is linked."""

    sources: list[str]
    flags: list[Flag]


class Shell:
    def __init__(self, device: Device, beside: Path) -> None:
        self._device, self._beside, self.files = device, beside, CellFiles(device, beside)
        self._objects: dict[PurePosixPath, _Object] = {}
        self._programs: dict[PurePosixPath, Built | None] = {}
        """None where the build has failed."""
        self._status = 0

    def finish(self) -> int:
        for file, call in self.files.unused.items():
            words = f"No nvcc line builds {Path(file).name}, which {call.place()} writes. It was not checked."
            self._device.note(call, words)
        return self._status

    def run_script(self, call: HostCall, script: str) -> None:
        for line in re.finditer(r"(?:.*\\\n)*.+", script):
            number = call.line + 1 + script.count("\n", 0, line.start())
            self.run_line(replace(call, line=number), line[0].replace("\\\n", " "))

    def run_line(self, call: HostCall, line: str) -> None:
        commands = [
            [*words] for apart, words in groupby(words_of(line), _SEPARATORS.__contains__) if not apart
        ]
        for words in commands:
            if not self._run(call, words):
                command = quoted(" ".join(words), 60)
                self._device.note(call, f"Skipped the shell command {command} on {call.place()}.")

    def _run(self, call: HostCall, words: list[str]) -> bool:
        """Returns whether the command is one that is done on the model."""
        own = [*takewhile(lambda word: not _REDIRECTION.fullmatch(word), words)] or [""]
        if Path(own[0]).name == "nvcc":
            builds = any(is_source(word) or plain_name(word) in self._objects for word in own)
            if builds:
                with self._apart(call):
                    self._nvcc(call, own[1:])
            return builds
        programs = [index for index, word in enumerate(words) if plain_name(word) in self._programs]
        fed = [index for index in programs if words[index - 1] == "|" or (not index and "<" in words)]
        if fed:
            self._device.give_up(f"Reduction Lab cannot redirect a program's input, as {call.place()} does.")
            return True
        wrapped = [
            index for index in programs if index < len(own) and own[index - 1] not in ("-o", "--output")
        ]
        if not (wrapped and (wrapped[0] == 0 or Path(own[0]).name in _WRAPPERS)):
            return False
        if wrapped[0] or own != words:
            self._device.note(
                call, f"Of the command on {call.place()}, only {own[wrapped[0]]} itself was run."
            )
        self._start(call, tuple(own[wrapped[0] :]))
        return True

    def build_and_run(self, call: HostCall, words: list[str]) -> None:
        with self._apart(call):
            self._nvcc(call, [*words, "--run", "--output-file=cell.out"])

    def _nvcc(self, call: HostCall, words: list[str]) -> None:
        line = read_command_line(words)
        objects = [self._objects[name] for name in map(plain_name, line.others) if name in self._objects]
        sources = [self.files.find(word) for word in line.others if is_source(word)]
        sources += [source for each in objects for source in each.sources]
        flags = [*(flag for each in objects for flag in each.flags), *map(self._placed, line.flags)]
        output, names = line.value("output-file"), {flag.name for flag in line.flags}
        if names & {"ptx", "cubin", "fatbin", "preprocess", "lib", "shared"} or not sources:
            self._device.note(call, f"Skipped the nvcc command on {call.place()}, which builds no program.")
        elif names & {"compile", "device-c", "device-link"}:
            for source in sources:
                made = plain_name(output or f"{Path(source).stem}.o")
                self._objects[made] = _Object([] if "device-link" in names else [source], flags)
        else:
            self._build(output or "a.out", sources, [*dict.fromkeys(flags)])
            if "run" in names:
                arguments = filter(None, (line.value("run-args") or "").split(","))
                self._start(call, (output or "a.out", *arguments))

    def _placed(self, flag: Flag) -> Flag:
        return Flag(flag.name, self.files.find(flag.value)) if flag.name == "include-path" else flag

    def _build(self, output: str, sources: list[str], flags: list[Flag]) -> None:
        self._programs[plain_name(output)] = None
        for source in sources:
            self.files.unused.pop(source, None)
        flags += [Flag("include-path", str(folder)) for folder in (self.files.folder, self._beside)]
        program = HostProgram("cpp", sources[0], more_sources=tuple(sources[1:]), flags=tuple(flags))
        self._programs[plain_name(output)] = build(program, Path(tempfile.mkdtemp(dir=self._device.scratch)))

    def _start(self, call: HostCall, arguments: tuple[str, ...]) -> None:
        if built := self._programs[plain_name(arguments[0])]:
            sys.stdout.flush()
            with self._apart(call), self._device.for_another_program() as device:
                status = run_built(built, device, arguments)
                self._status = self._status or status

    @contextmanager
    def _apart(self, call: HostCall) -> Iterator[None]:
        """A program that cannot be built or finished leaves the run unfinished, but later cells still run."""
        try:
            yield
        except LabError as error:
            self._device.give_up(f"On {call.place()}: {error}".replace(f"{self.files.folder}/", ""))
        except Unfinished:
            pass
