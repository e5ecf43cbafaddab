"""From source files to a program that is linked with the stand-in, and its PTX. nvcc does the work."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ....compiler.cpp import checking_build
from ....compiler.linking import link_to_ptx
from ....core.errors import CompileError
from .. import card
from ..program import HostProgram
from .build_errors import EmptyHeaders, build_error
from .flags import TARGET, Flags
from .module import Module
from .sources import own_files
from .toolchain import find_nvcc, run_tool

_STAND_IN = Path(__file__).with_name("stand_in.cpp")
_HOST = "-Xcompiler=-g1,-fPIE,-fno-optimize-sibling-calls,-fno-crossjumping,-fno-tree-tail-merge,-fno-ipa-icf"
"""However much the host code is optimised, each call keeps its own line."""
_DEVICE = "--x=cu --generate-line-info --extended-lambda --expt-relaxed-constexpr".split()
_CUDA = [*_DEVICE, "--keep", "--resource-usage"]
_RELOCATABLE = "--relocatable-device-code=true --dlink-time-opt".split()
_LINK = "--cudart=none --no-device-link --compiler-options=-fPIE,-pie,-pthread -ldl".split()
_CUDA_CALL = re.compile(r"^((?:__cuda|cu[a-z]*[A-Z]|nccl|nvrtc|nvml)\w+) U", re.M)


@dataclass(frozen=True)
class Built:
    executable: Path
    modules: Sequence[Module]
    """The device code of each CUDA file, in the order in which the files register it."""
    own_files: dict[Path, str]
    notes: Sequence[str]


@dataclass(frozen=True)
class _Unit:
    """One source file, compiled in a folder of its own."""

    folder: Path
    is_cuda: bool
    log: str
    empty_headers: Sequence[str]
    checking_ptx: str

    def kept(self, pattern: str) -> bytes:
        return next(self.folder.glob(pattern)).read_bytes()


def build(program: HostProgram, folder: Path) -> Built:
    return _Build(program, folder).run()


class _Build:
    def __init__(self, program: HostProgram, folder: Path) -> None:
        self._name, self._folder, self._flags = program.name, folder, Flags(program.flags)
        self._nvcc, self._sources = find_nvcc()[0], (program.name, *program.more_sources)
        self._relocatable = self._flags.links_device_code and sum(map(self._is_cuda, self._sources)) > 1

    def _is_cuda(self, source: str) -> bool:
        return self._flags.all_are_cuda or source.endswith(".cu")

    def _try(self, *words: str | Path) -> tuple[bool, str]:
        done = run_tool(
            self._nvcc, f"-arch={TARGET}", "--disable-warnings", "--allow-unsupported-compiler", *words
        )
        return not done.returncode, os.fsdecode(done.stdout)

    def _call(self, *words: str | Path, missing: Sequence[str] = ()) -> str:
        worked, log = self._try(*words)
        if not worked:
            raise build_error(self._name, log, self._folder, missing)
        return log

    def run(self) -> Built:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            units = list(threads.map(self._compile, range(len(self._sources)), self._sources))
        missing = [*dict.fromkeys(name for unit in units for name in unit.empty_headers)]
        executable = self._link([unit.folder / "unit.o" for unit in units], missing)
        preprocessed = b"\n".join(unit.kept("*.cpp4.ii" if unit.is_cuda else "*.i*") for unit in units)
        notes = [f"The header {name} was not found. The program was built without it." for name in missing]
        modules = self._modules([unit for unit in units if unit.is_cuda])
        return Built(executable, modules, own_files(preprocessed), [*notes, *self._flags.notes()])

    def _compile(self, number: int, source: str) -> _Unit:
        folder, is_cuda = self._folder / str(number), self._is_cuda(source)
        headers = EmptyHeaders(folder / "headers")
        words = [source, "--compile", *self._flags.for_compiler(source.endswith(".c") and not is_cuda), _HOST]
        words += [*_CUDA, f"--keep-dir={folder}"] if is_cuda else ["--compiler-options=-save-temps=obj"]
        words += _RELOCATABLE if is_cuda and self._relocatable else []
        while True:
            search = [f"--include-path={headers.folder}"] if headers.names else []
            worked, log = self._try(*words, *search, "-o", folder / "unit.o")
            if worked:
                checking = self._checking_ptx(source, folder, search) if is_cuda else ""
                return _Unit(folder, is_cuda, log, headers.names, checking)
            if not headers.supply(log):
                raise build_error(source, log, self._folder, headers.names)

    def _checking_ptx(self, source: str, folder: Path, search: Sequence[str]) -> str:
        """The file's device code with the markers of `core/ptx/markers.py`, if it needs any."""
        text = Path(source).read_text(encoding="utf-8-sig", errors="replace")
        if self._relocatable or (marked := checking_build.marked(text, has_host_code=True)) == text:
            return ""
        copy = folder / "checking" / "unit.cu"
        copy.parent.mkdir()
        copy.write_text(f"{checking_build.prelude()}\n#line 1\n{marked}", encoding="utf-8")
        words = [str(copy), "--ptx", *_DEVICE, f"--include-path={Path(source).parent}", *search]
        worked, _ = self._try(*words, *self._flags.for_compiler(False), "-o", copy.with_suffix(".ptx"))
        return os.fsdecode(copy.with_suffix(".ptx").read_bytes()) if worked else ""

    def _link(self, objects: Sequence[Path], missing: Sequence[str]) -> Path:
        symbols = os.fsdecode(run_tool("nm", "--portability", *objects).stdout)
        if not re.search("^main T", symbols, re.M):
            raise CompileError(f"{self._name} has no main(). For a kernel alone, use `reduction-lab check`.")
        stand_in, executable = self._folder / "stand_in.cpp", self._folder / "program"
        calls = {*_CUDA_CALL.findall(symbols)} - {*re.findall(r"^(\w+) [^U]", symbols, re.M)}
        stand_in.write_text(_STAND_IN.read_text() + "".join(f"CALL({name})\n" for name in sorted(calls)))
        openmp = ["-lgomp"] if re.search(r"^omp_\w+ U", symbols, re.M) else []  # many use only its timer
        self._call(
            *objects, stand_in, *self._flags.for_linker(), *_LINK, *openmp, "-o", executable, missing=missing
        )
        return executable

    def _modules(self, units: Sequence[_Unit]) -> list[Module]:
        if not self._relocatable:
            return [Module(os.fsdecode(unit.kept("*.ptx")), unit.log, unit.checking_ptx) for unit in units]
        linked = self._folder / "linked.ptx"
        linked.write_text(ptx := link_to_ptx([unit.kept("*.ltoir") for unit in units], card.CAPABILITY))
        log = self._call(linked, "--cubin", "--resource-usage", "-o", linked.with_suffix(".cubin"))
        return [Module(ptx, log)] * len(units)
