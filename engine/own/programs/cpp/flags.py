"""Which of the user's flags go to which step of the build."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....core.errors import InputError
from .. import card
from ..program import Flag

TARGET = "sm_{}{}".format(*card.CAPABILITY)
_ARCHITECTURES = {"gpu-architecture", "gpu-code", "generate-code"}
_IGNORED = _ARCHITECTURES | set(
    """compile device-c device-w device-link link run run-args output-file output-directory
    compiler-bindir cudart cudadevrt debug device-debug dopt generate-line-info profile dlink-time-opt
    lto relocatable-device-code x keep keep-dir save-temps time verbose resource-usage source-in-ptx
    Werror generate-dependencies-with-compile generate-nonsystem-dependencies-with-compile
    dependency-output generate-dependency-targets dependency-target-name Ofast-compile""".split()
)
"""The build decides these itself: it is for one card, has line numbers, and keeps no file."""
_NO_PROGRAM = set(
    """cuda cubin fatbin ptx optix-ir ltoir preprocess generate-dependencies
    generate-nonsystem-dependencies lib shared dryrun version help list-gpu-code list-gpu-arch
    clean-targets""".split()
)
_LINKER = {"library", "library-path", "linker-options"}
_NVIDIA_LIBRARY = re.compile(r"(cuda|cublas|cudnn|cufft|curand|cusolver|cusparse|culibos|cupti|nccl|npp|nv)")
"""The stand-in takes their place, and names any of their functions that the program comes to call."""


@dataclass(frozen=True)
class Flags:
    given: Sequence[Flag]

    def __post_init__(self) -> None:
        if name := next((flag.name for flag in self.given if flag.name in _NO_PROGRAM), None):
            raise InputError(f"With --{name}, nvcc builds no program that could be run. Leave it out.")

    @property
    def links_device_code(self) -> bool:
        """Whether a kernel may use functions and variables of another file."""
        names = {flag.name for flag in self.given}
        return Flag("relocatable-device-code", "true") in self.given or "device-c" in names

    @property
    def all_are_cuda(self) -> bool:
        return Flag("x", "cu") in self.given

    def include_paths(self) -> list[str]:
        return [path for flag in self.given if flag.name == "include-path" for path in flag.value.split(",")]

    def for_compiler(self, is_c: bool) -> list[str]:
        left_out = _IGNORED | _LINKER | ({"std"} if is_c else set())
        return [str(flag) for flag in self.given if flag.name not in left_out]

    def for_linker(self) -> Iterator[str]:
        for flag in self.given:
            if flag.name == "library":
                yield from (f"-l{each}" for each in flag.value.split(",") if not _NVIDIA_LIBRARY.match(each))
            elif flag.name in (*_LINKER, "compiler-options"):
                yield str(flag)

    def notes(self) -> Iterator[str]:
        asked = [flag.value for flag in self.given if flag.name in _ARCHITECTURES]
        if asked and not re.search(rf"_{TARGET[3:]}|native|all", " ".join(asked)):
            yield f"The program was built for {TARGET}, the modelled card, and not for the one in its flags."
