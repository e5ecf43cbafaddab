"""One kernel of a Triton script: its launch, its parameters' types and `constexpr` values, and its PTX."""

import ast
import hashlib
import importlib.metadata
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from ...core.errors import CompileError, InputError, LabError
from ...core.geometry import WARP, show
from ...core.ptx.kernel import Kernel
from ...core.ptx.source_facts import SourceFacts
from .. import cache as kernel_cache
from ..arguments import number
from ..lines import lines_with
from ..outline import Autotuning, Compiled, Given, HostLaunch, KernelCandidate, candidates
from ..python.constants import Constants
from ..python.script import Script, defaults
from ..settings import CompileSettings
from ..targets import OLDEST, is_too_new
from .allowed import SIGNATURE_TYPES
from .autotuning import MOST_CONFIGURATIONS, Tuning, tuning_of
from .constexprs import from_text
from .device import DeviceCode, device_code, jit_functions
from .launches import USUAL_WARPS, launch_of
from .plain_ptx import SHARED, plain_ptx
from .signature import constexpr_values, parameters_of
from .to_ptx import Build, compile_kernel
from .uses import Uses, called, uses

NO_TRITON = (
    "This is a Triton kernel, and Triton is not installed. It needs Linux, but no GPU and no PyTorch. "
    'To install it, run: python -m pip install "triton>=3.6,<3.10"'
)
_OLDEST_VERSION = (3, 6)
_TARGET = 80
"""The oldest that Triton supports."""
_LAYOUT = 3
"""Part of the cache's key. Raise it when the same build comes to give other PTX."""
_INTEGER_CAST = re.compile(r"\btl\.(u?int\d+|floor|ceil)\b")
_FLOAT_CAST = re.compile(r"\.to\(|\bcast\(|\bstore\(")
"""`tl.store` converts to the tensor's type, as its author expects."""


class TritonSource:
    def __init__(self, text: str) -> None:
        self.text, self.script = text, Script(text, first_calls=True)
        marked = list({ast.dump(each): each for each in reversed(jit_functions(self.script))}.values())
        used = {node.id for each in marked for node in ast.walk(each) if isinstance(node, ast.Name)}
        functions = sorted((each for each in marked if each.name not in used), key=lambda each: each.lineno)
        functions = [each for each in functions if not _returns_value(each)]
        self.functions = dict(
            zip(candidates([(f.name, f.lineno) for f in functions]), functions, strict=True)
        )
        self.kernels = tuple(self.functions)
        self._tuning = cache(lambda function: tuning_of(self.script, function))

    def why_no_kernel(self) -> str:
        return (
            "No Triton kernel was found. It takes a function marked @triton.jit, with its body. "
            "A helper that returns a value needs a kernel that calls it."
        )

    def launch(self, kernel: KernelCandidate, given: Given | None = None) -> HostLaunch | None:
        function, given = self.functions[kernel], given or Given()
        try:
            use = uses(self._code(function, given.constants)[0])
        except LabError:  # compiling will say why
            return None
        return launch_of(self.script, function, self._tuning(function), use, given)

    def compile(
        self, kernel: KernelCandidate, settings: CompileSettings, host: HostLaunch | None
    ) -> Compiled:
        """Unknown tensors hold floats, unless the kernel compiles only for whole numbers."""
        try:
            return self._compile(kernel, settings, host)
        except CompileError as error:
            if settings.dtype or (host and host.dtypes):
                raise
            try:
                return self._compile(kernel, replace(settings, dtype="int32"), host)
            except CompileError:
                raise error from None

    def _compile(
        self, kernel: KernelCandidate, settings: CompileSettings, host: HostLaunch | None
    ) -> Compiled:
        function, version = self.functions[kernel], _version()
        code, constants = self._code(function, settings.args)
        use, tuning = uses(code), self._tuning(function)
        first = tuning.configurations[0] if tuning.configurations else {}
        read, assumed = constexpr_values(code.functions[-1], use, settings, host, first)
        parameters = parameters_of(function, read | assumed, use, settings, host)
        types = {p.name: ("*" if p.ndim else "") + SIGNATURE_TYPES[p.dtype] for p in parameters}
        # Later passes have other counts, and so has a parameter that is given a role.
        even = host.multiples_of_16 if host and not settings.one_type else frozenset()
        even = frozenset(name for name in even if number(settings.args.get(name, "0")) is not None)
        build = Build(
            types,
            {name: from_text(name, text) for name, text in (read | assumed).items()},
            tuple(p.name for p in parameters if p.ndim or (p.name in even and "fp" not in types[p.name])),
            _num_warps(settings, host, first),
            _TARGET,
        )
        built = _cached_kernel(code, build, self.text, version)
        if is_too_new(_TARGET, settings.architecture):
            older = _cached_kernel(code, replace(build, target=OLDEST), self.text, version)
            built = replace(built, older_card_ptx=older.ptx)
        return Compiled(
            replace(built, facts=_facts(self.text, tuple(types))),
            parameters,
            tuple(_notes(code, tuning, version)),
            (*read, *assumed, *constants.overridden, "num_warps"),
            assumed=assumed,
            read=read,
            block=(build.num_warps * WARP,),
            is_specialised=True,
            autotuning=_autotuning(tuning, use, settings),
        )

    def _code(self, function: ast.FunctionDef, args: Mapping[str, str]) -> tuple[DeviceCode, Constants]:
        values = {name: number(text) for name, text in args.items() if name not in defaults(function)}
        constants = Constants({name: value for name, value in values.items() if value is not None})
        return device_code(self.script, function, constants), constants


def _returns_value(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))


def _version() -> str:
    try:
        version = importlib.metadata.version("triton")
    except importlib.metadata.PackageNotFoundError:
        raise CompileError(NO_TRITON) from None
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_VERSION:
        raise CompileError(f"Triton {version} is installed, and a check needs 3.6 or later.")
    return version


def _num_warps(settings: CompileSettings, host: HostLaunch | None, first: Mapping[str, str]) -> int:
    text = settings.args.get("num_warps") or first.get("num_warps") or str(USUAL_WARPS)
    block = settings.block or (host.block if host else None)
    warps = math.prod(block) / WARP if block and len(block) == 1 else None if block else number(text)
    if warps not in (1, 2, 4, 8, 16, 32):
        asked = f"a block of {show(block)} threads" if block else f"num_warps = {text}"
        raise InputError(
            f"Triton cannot launch {asked}. A program has 1, 2, 4, 8, 16 or 32 warps, of 32 threads each."
        )
    return int(warps)


def _cached_kernel(code: DeviceCode, build: Build, source: str, version: str) -> Kernel:
    name = code.functions[-1].tree.name
    parts = (source, code.functions[-1].key, code.names, build, version, _LAYOUT)
    key = hashlib.sha256(ascii(parts).encode()).hexdigest()
    if not (kernel := kernel_cache.load(key)):
        ptx, shared_bytes = compile_kernel(code, build)
        kernel = Kernel(name, name, "triton", source, plain_ptx(ptx, len(build.types), shared_bytes))
        kernel_cache.store(key, kernel)
    return kernel


def _facts(source: str, names: tuple[str, ...]) -> SourceFacts:
    return SourceFacts(
        parameter_names=names,
        variable_names={SHARED: "shared"},
        integer_casts=lines_with(_INTEGER_CAST, source),
        float_casts=lines_with(_FLOAT_CAST, source),
    )


def _autotuning(tuning: Tuning, use: Uses, settings: CompileSettings) -> Autotuning | None:
    """The user's own values hold in every configuration."""
    if not tuning.line:
        return None
    fixed = {*settings.args, *(["num_warps"] if settings.block else [])}
    left = ({n: text for n, text in each.items() if n not in fixed} for each in tuning.configurations)
    distinct = list({tuple(each.items()): each for each in left if each}.values())
    not_restored = frozenset() if tuning.restored is None else frozenset(use.pointers - tuning.restored)
    return Autotuning(tuning.line, tuple(distinct[:MOST_CONFIGURATIONS]), len(distinct), not_restored)


def _notes(code: DeviceCode, tuning: Tuning, version: str) -> Iterator[str]:
    yield f"Compiled by Triton {version}. Each program is one block of threads."
    if code.pipelines:
        yield "Compiled without num_stages, which starts loads earlier and changes no value."
    if tuning.line and not tuning.configurations:
        yield f"The configurations on line {tuning.line} cannot be told without running the script."
    nodes = (node for each in code.functions for node in ast.walk(each.tree))
    dots = [node.lineno for node in nodes if isinstance(node, ast.Call) and called(node) == "dot"]
    if dots:
        yield f"tl.dot, on line {dots[0]}, usually runs on the tensor cores, which the CPU model lacks."
