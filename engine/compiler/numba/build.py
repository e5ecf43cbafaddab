"""One kernel of a Python script: its launch, its parameters' types, and its PTX."""

import ast
import hashlib
import pickle
from collections import defaultdict
from dataclasses import replace

from ...core.errors import CompileError, InputError
from ...core.number_types import INPUT_TYPES, NAMED
from ...core.ptx.kernel import Kernel
from .. import cache
from ..arguments import ArraySetting, number
from ..host.launch import work_out
from ..host.site import Site
from ..nvrtc import NO_COMPILER
from ..outline import Compiled, Given, HostLaunch, KernelCandidate, Parameter, candidates
from ..parameter_names import suggests
from ..python.constants import Constants, Ref, Type, dtype_of
from ..python.script import Script, defaults
from ..settings import CompileSettings
from ..targets import OLDEST, is_too_new, oldest_target
from .built_in import compiler_version
from .compile_pasted import compile_device_code, written
from .device import DeviceCode, Reader
from .facts import with_facts
from .launches import launches
from .shapes import ShapeUse, uses

_LAYOUT = 2
"""Part of the cache's key. Raise it when a compiled kernel comes to hold something more."""


class NumbaSource:
    def __init__(self, text: str) -> None:
        self.text = text
        self.script = Script(text)
        self.reader = Reader(self.script, Constants())
        copies: dict[object, list[ast.FunctionDef]] = defaultdict(list)
        for function in self.reader.kernels():  # a thread or a notebook often repeats a kernel
            copies[ast.dump(function), self.script.functions[function]].append(function)
        self.copies = {group[0]: group for group in copies.values()}
        functions = list(self.copies)
        found = candidates([(function.name, function.lineno) for function in functions])
        self.functions = {
            replace(kernel, other_names=self.reader.other_names(function)): function
            for kernel, function in zip(found, functions, strict=True)
        }
        self.kernels = tuple(self.functions)
        self._sites: dict[KernelCandidate, list[Site]] = {}

    def why_no_kernel(self) -> str | None:
        if "cuda.reduce" not in self.text:
            return None
        return (
            "@cuda.reduce hands the work to Numba's own kernel, so there is none of yours to check. "
            "Paste a @cuda.jit kernel."
        )

    def launch(self, kernel: KernelCandidate, given: Given | None = None) -> HostLaunch | None:
        if kernel not in self._sites:
            self._sites[kernel] = list(launches(self.reader, self.copies[self.functions[kernel]]))
        return work_out(self._sites[kernel], given)

    def parameters(self, kernel: KernelCandidate, settings: CompileSettings) -> tuple[Parameter, ...]:
        """As they are with no host code."""
        function = self.functions[kernel]
        return _parameters(self.reader.device_code(function, self.reader.first_use(function)), settings, None)

    def compile(
        self, kernel: KernelCandidate, settings: CompileSettings, host: HostLaunch | None
    ) -> Compiled:
        function = self.functions[kernel]
        overrides = {
            name: Ref(f"numba.{dtype_of(text)}") if dtype_of(text) else number(text)
            for name, text in settings.args.items()
            if name not in defaults(function) and (dtype_of(text) or number(text) is not None)
        }
        constants = Constants(overrides)
        code = Reader(self.script, constants).device_code(
            function, host.line if host else self.reader.first_use(function)
        )
        parameters = _parameters(code, settings, host)
        types = arg_types(parameters)
        target = oldest_target(" ".join([self.text, *types]))
        built = _compile(code, types, self.text, target)
        if is_too_new(target, settings.architecture):
            older = _compile(code, types, self.text, OLDEST)
            built = replace(built, older_card_ptx=older.ptx.replace(older.entry, built.entry))
        return Compiled(built, parameters, constants=tuple(constants.overridden))


def arg_types(parameters: tuple[Parameter, ...]) -> tuple[str, ...]:
    return tuple(written(Type(p.dtype, p.ndim)) for p in parameters)


def _compile(code: DeviceCode, types: tuple[str, ...], source: str, target: int) -> Kernel:
    if not (version := compiler_version()):
        raise CompileError(NO_COMPILER)
    trees = [(ast.dump(function.tree), function.defaults) for function in code.functions]
    key = hashlib.sha256(
        pickle.dumps((trees, code.names, types, source, version, target, _LAYOUT))
    ).hexdigest()
    if not (kernel := cache.load(key)):
        kernel = compile_device_code(code, types, source, target)
        cache.store(key, kernel)
    return with_facts(kernel)


def _parameters(
    code: DeviceCode, settings: CompileSettings, host: HostLaunch | None
) -> tuple[Parameter, ...]:
    kernel, found = code.functions[-1], uses(code)
    host_types = host.dtypes if host and settings.host_types else {}
    arrays = (kind for name, kind in host_types.items() if found[name].ndim and kind in INPUT_TYPES)
    dtype = settings.dtype or next(arrays, None) or _shared_dtype(code) or "float32"
    signatures = sorted(
        kernel.jit.signatures, key=lambda s: not any(t.ndim and t.dtype == dtype for t in s.parameters)
    )
    if signatures and len(signatures[0].parameters) != len(found):
        raise CompileError(
            f"The signature has {len(signatures[0].parameters)} types, for {len(found)} parameters.",
            kernel.tree.lineno,
        )
    # The script's own types hold unless the user asks for another. Further passes need one type throughout.
    keeps_types = not settings.dtype or settings.dtype == next(iter(host_types.values()), None)
    written_types = host_types if keeps_types and not settings.one_type else {}
    for name, shape in (host.shapes if host else {}).items():
        if name not in settings.args:
            found[name] = replace(found[name], ndim=max(found[name].ndim, len(shape)))
    parameters, slot = [], 0
    for position, (name, use) in enumerate(found.items()):
        default = kernel.defaults.get(name)
        default = default if isinstance(default, int | float) else None
        value = (
            number(settings.args[name])
            if name in settings.args
            else host.scalars.get(name, default)
            if host
            else default
        )
        kind = (
            signatures[0].parameters[position]
            if signatures
            else _type(name, replace(use, dtype=written_types.get(name, use.dtype)), dtype, settings, value)
        )
        if kind.ndim > 3:
            raise InputError(
                f"{name} has {kind.ndim} dimensions; a check can pass up to 3.", kernel.tree.lineno
            )
        # An array is passed as meminfo, parent, item count, item size, data, then its shape and strides.
        address = slot + 4 if kind.ndim else slot
        parameters.append(
            Parameter(name, kind.dtype, kind.ndim, position, address, default=default, x_axis=use.x_axis)
        )
        slot += 5 + 2 * kind.ndim if kind.ndim else 1
    return tuple(parameters)


def _type(name: str, use: ShapeUse, dtype: str, settings: CompileSettings, value: object) -> Type:
    text = settings.args.get(name, "")
    named_array = text.startswith(("input", "output", "scratch"))
    unused_array = not use.used and not text and any(suggests(name, role) for role in ("input", "output"))
    if not (use.ndim or named_array or unused_array):
        return Type(
            use.dtype if use.dtype and not text else "float64" if isinstance(value, float) else "int64"
        )
    setting = ArraySetting.of(name, text) if text else ArraySetting()
    counter = "int32" if suggests(name, "counter") and setting.role in (None, "scratch") else None
    dtype = "float32" if use.atomic and NAMED[dtype].size == 2 else dtype  # Numba has no atomics on halves
    return Type(setting.dtype or use.dtype or counter or dtype, len(setting.shape or ()) or use.ndim or 1)


def _shared_dtype(code: DeviceCode) -> str | None:
    """The type of the first shared array: a sign of what the kernel was written for."""
    for node in (node for function in reversed(code.functions) for node in ast.walk(function.tree)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("shared.array"):
            for given in [*node.args[1:], *(keyword.value for keyword in node.keywords)]:
                named = (
                    code.names.get(given.id) if isinstance(given, ast.Name) else getattr(given, "attr", None)
                )
                if dtype_of(named) in INPUT_TYPES:
                    return dtype_of(named)
    return None
