"""From source files to a program that is linked with the stand-in, and its PTX. nvcc does the work."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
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
    checking: "_Unit | None" = None
    """The same file with the markers of `core/ptx/markers.py`, if it needs any and compiles with them."""
    checking_failed: bool = False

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
                unit = _Unit(folder, is_cuda, log, headers.names)
                return self._with_checking_build(unit, source, search) if is_cuda else unit
            if not headers.supply(log):
                raise build_error(source, log, self._folder, headers.names)

    def _with_checking_build(self, unit: _Unit, source: str, search: Sequence[str]) -> _Unit:
        """Compiles marked copies of the file and its headers, which lie as they do under the real root."""
        folder = unit.folder / "checking"

        def copy_of(name: str) -> Path:
            return folder / Path(name).resolve().relative_to("/")

        names = [name for name in own_files(unit.kept("*.cpp1.ii")).values() if Path(name).is_file()]
        texts = {name: Path(name).read_text(encoding="utf-8-sig", errors="replace") for name in names}
        marked = {name: checking_build.marked(text, has_host_code=True) for name, text in texts.items()}
        if marked == texts:
            return unit
        for name, text in marked.items():
            copy_of(name).parent.mkdir(parents=True, exist_ok=True)
            copy_of(name).write_text(text, encoding="utf-8")
        (prelude := folder / "prelude.cuh").write_text(checking_build.prelude())
        words = [*_DEVICE, f"--pre-include={prelude}", *search]
        words += [f"--include-path={copy_of(each)}" for each in self._flags.include_paths()]
        words += [*self._flags.for_compiler(False), f"--include-path={Path(source).parent}"]
        words += [*_RELOCATABLE, "--ltoir"] if self._relocatable else ["--ptx"]
        output = folder / ("unit.ltoir" if self._relocatable else "unit.ptx")
        worked, _ = self._try(copy_of(source), *words, "-o", output)
        return replace(
            unit, checking=_Unit(folder, True, "", ()) if worked else None, checking_failed=not worked
        )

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
            return [Module(self._ptx([unit]), unit.log, self._checking_ptx([unit])) for unit in units]
        linked = self._folder / "linked.ptx"
        linked.write_text(ptx := self._ptx(units))
        log = self._call(linked, "--cubin", "--resource-usage", "-o", linked.with_suffix(".cubin"))
        return [Module(ptx, log, self._checking_ptx(units))] * len(units)

    def _ptx(self, units: Sequence[_Unit]) -> str:
        """The device code of one file, or with -rdc of all files together."""
        if self._relocatable:
            return link_to_ptx([unit.kept("*.ltoir") for unit in units], card.CAPABILITY)
        return os.fsdecode(units[0].kept("*.ptx"))

    def _checking_ptx(self, units: Sequence[_Unit]) -> str | None:
        if any(unit.checking_failed for unit in units):
            return None
        is_marked = any(unit.checking for unit in units)
        return self._ptx([unit.checking or unit for unit in units]) if is_marked else ""
