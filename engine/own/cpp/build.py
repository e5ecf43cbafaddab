"""Instantiates and compiles one kernel of a C++ text, and asks the compiler for its parameters' types."""

import math
import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...compiler.nvrtc import Output, compile_cuda
from ...core.errors import CompileError, InputError, UnsupportedError
from ...core.wording import Advice, Message, Option, give
from ...ptx.kernel import SOURCE_NAMES, Kernel
from ..names import suggests
from ..options import Options, number
from ..outline import Candidate, Compiled, HostLaunch, Parameter, Swap
from . import declarations, headers
from .chunks import DEVICE, Chunk, line_of
from .declarations import Declared
from .extract import Program
from .host import read_launch

_C_TYPES = {"float32": "float", "float64": "double", "int32": "int", "int64": "long long"}
_PROBE = "reduction_lab_types"
_PROBE_PTX = re.compile(rf"^[^\n]*\b{_PROBE}\[\d+\] = \{{([^}}]*)\}};", re.M)
_ERROR = re.compile(r"^(.*?)\((\d+)\): (?:catastrophic )?error[^:\n]*: (.*)", re.M)
_HERE = SOURCE_NAMES["cuda"]


class CudaSource:
    def __init__(self, text: str) -> None:
        self.text = text
        self.program = Program.of(text)
        self.missing = self.program.project_headers()
        self.chunks = self.program.kernels
        self.kernels = tuple(self.chunks)

    def launch(self, kernel: Candidate, swap: Swap | None = None) -> HostLaunch | None:
        return read_launch(self.program.code, kernel.name, declarations.parameters(self.chunks[kernel]), swap)

    def compile(self, kernel: Candidate, options: Options, host: HostLaunch | None) -> Compiled:
        chunk = self.chunks[kernel]
        declared, template = declarations.parameters(chunk), declarations.template_parameters(chunk)
        arguments = _instantiate(template, options, host)
        expression = "::".join((*chunk.scope, kernel.name)) + (
            f"<{', '.join(arguments)}>" if template else ""
        )
        kept = self.program.needed(chunk, re.findall(r"\w+", " ".join([expression, *options.args.values()])))
        fields = [[] if "*" in p.words else declarations.fields(p, kept) for p in declared]
        words = set(re.findall(r"\w+", self.program.device_code(kept))) - {
            p.name for p in (*declared, *template)
        }
        macros = {name: _code(name, value) for name, value in options.args.items() if name in words}

        variables = declarations.device_variables(kept)
        code, probe = self.program.device_code(kept, macros), _probe(expression, fields, variables)
        output = first = _compile(code, expression, probe, tuple(macros.items()))
        blamed = {line for line, _ in _errors(first.log)}
        sound = [c for c in kept if c.words & DEVICE or not c.names or not blamed & set(self._lines(c))]
        if not output.ptx and len(sound) < len(
            kept
        ):  # host code that shares a name with something in the kernel
            retry = self.program.device_code(sound, macros)
            output = _compile(retry, expression, probe, tuple(macros.items()))
        if not output.ptx or not (types := _PROBE_PTX.search(output.ptx)):
            raise self._error(first.log, kernel, expression)

        headers.refuse_file_access(output.ptx)
        codes = np.frombuffer(bytes(map(int, types[1].split(","))).ljust(4096 * 8, b"\0"), "<i8").tolist()
        notes: list[str] = (
            [
                Message(
                    f"Compiled as {expression}. To change that, set ",
                    Option("arg", "VALUE", template[-1].name),
                    ".",
                )
            ]
            if template
            else []
        )
        if self.missing:
            notes.append(f"Compiled without {', '.join(self.missing)}: files of your project are never read.")
        if old := sorted(set(re.findall(headers.LEGACY, code))):
            notes.append(
                f"Today's compilers lack {', '.join(old)}: checked as the _sync form, over the active lanes."
            )
        del codes[0]
        parameters = _parameters(declared, fields, codes, options.dtype or "float32", kernel.line)
        typed = (_typed(name, code, 0, "") for name, code in zip(variables, codes, strict=False))
        return Compiled(
            Kernel(kernel.name, output.entry, "cuda", self.text, output.ptx.replace(types[0], "")),
            parameters,
            tuple(notes),
            (*macros, *(p.name for p in template)),
            tuple(filter(None, typed)),
        )

    def _lines(self, chunk: Chunk) -> range:
        first, last = (line_of(self.program.code, edge) for edge in chunk.span)
        return range(first, last + 1)

    def _error(self, log: str, kernel: Candidate, expression: str) -> CompileError:
        last = self.text.count("\n") + 1
        errors = _errors(log)
        own = [(line, message) for line, message in errors if line and line <= last]
        line, message = (own or errors or [(0, log.strip()[:500] or "the kernel is not compiled in")])[0]
        if not own:
            texts = [token.text for token in self.chunks[kernel].tokens]
            unclosed = texts.count("{") > texts.count("}")
            message = (
                'expected a "}": this kernel is never closed' if unclosed else f"{message} (in {expression})"
            )
        if undefined := re.match(r'identifier "(\w+)" is undefined', message):
            where = f" It may be in {' or '.join(self.missing)}, which is never read." if self.missing else ""
            called = re.search(rf"\b{undefined[1]}\s*\(", self.program.code)
            setting = "" if called else Advice(", or ", give, Option("arg", "VALUE", undefined[1]))
            message = Message(f"{message}.{where} Paste its definition too", setting, ".")
        first_lines = {text: at for at, text in reversed(own)}
        others = sorted((at, text) for text, at in first_lines.items() if text != own[0][1])
        more = "".join(f"\nline {at}: {text}" for at, text in others[:3])
        return CompileError(Message(message, more), line if own else kernel.line)


@lru_cache(maxsize=32)
def _compile(code: str, expression: str, probe: str, macros: tuple[tuple[str, str], ...]) -> Output:
    prelude = headers.prelude(code + expression) + "".join(
        f"#define {name} {value}\n" for name, value in macros
    )
    headers.refuse_file_access(probe)
    return compile_cuda(f"{code}\n\n{probe}\n", expression, prelude)


def _errors(log: str) -> list[tuple[int, str]]:
    """Each error with its line of the user's: for one inside a header, the line that led there, or 0."""
    found = list(_ERROR.finditer(log))
    errors = []
    for error, end in zip(found, [*(e.start() for e in found[1:]), len(log)], strict=False):
        led = re.search(rf"at line (\d+) of \"?{re.escape(_HERE)}", log[error.start() : end])
        errors.append((int(error[2] if error[1] == _HERE else led[1] if led else 0), error[3].strip()))
    return errors


def _code(name: str, value: str) -> str:
    if not re.fullmatch(r"[\w:<>,.+\-*() ]{1,100}", value):
        raise InputError(f"{name} must be a number or the name of a type, not {value!r}.")
    return _C_TYPES.get(value, value.lower() if value in ("True", "False") else value)


def _instantiate(template: list[Declared], options: Options, host: HostLaunch | None) -> list[str]:
    """A type is the dtype; an integer is its default, or else the block size. `--arg` overrides both."""
    chosen: dict[str, str] = {}
    launched = host.template if host else ()
    for index, parameter in enumerate(template):
        name, is_type = parameter.name, bool({"typename", "class"} & set(parameter.words))
        given = launched[index] if index < len(launched) else ""
        default = re.sub(r"\w+", lambda word: chosen.get(word[0], word[0]), parameter.default)
        if name in options.args:
            chosen[name] = _code(name, options.args[name])
        elif is_type and re.search(r"(?i)^(op|f$|fn|func|reduc)|(op|functor|func)(_?t|_?type)?$", name):
            if not (given or default):
                advice = Advice(" Set it with ", Option("arg", "TYPE", name), ".")
                raise InputError(Message(f"Which operation is the template parameter {name}?", advice))
            chosen[name] = _code(name, given) if given else default
        elif is_type and re.search(r"(?i)index|idx|size|offset", name):
            chosen[name] = default or "int"
        elif is_type:
            dtype = _C_TYPES[options.dtype] if options.dtype else given if given in _C_TYPES.values() else ""
            first = not any({"typename", "class"} & set(p.words) for p in template[:index])
            chosen[name] = (dtype or default if first else default or dtype) or "float"
        elif (number(given) is not None and not suggests(name, "block")) or default:
            chosen[name] = given if number(given) is not None and not suggests(name, "block") else default
        else:
            chosen[name] = "false" if "bool" in parameter.words else str(math.prod(options.block or (1,)))
    return list(chosen.values())


def _probe(expression: str, fields: list[list[str]], variables: list[str]) -> str:
    """An array of the parameters' type codes, each struct's followed by its fields': see prelude.cuh."""
    types = []
    for index, names in enumerate(fields):
        own = f"::reduction_lab::parameter<{index}, decltype(&{expression})>::is"
        types += [own, *(f"decltype({own}::{name})" for name in names)]
    types += [f"decltype(&::{name})" for name in variables]
    codes = ", ".join(["1", *(f"::reduction_lab::type<{each}>::code" for each in types)])
    return f"__device__ long long {_PROBE}[] = {{{codes}}};"


def _typed(name: str, code: int, position: int, dtype: str) -> Parameter | None:
    """None for a type of which no value can be made. A `void*` is taken to point to `dtype`."""
    kind, itemsize, pointers, size = chr(code & 255), code >> 8 & 255, code >> 16 & 255, code >> 24
    if kind == "v" and pointers == 1:
        return Parameter(name, dtype, 1, position, position)
    if not itemsize or pointers > 1 or size % itemsize or (size > itemsize and not pointers):
        return None
    element = np.dtype(f"{kind}{itemsize}").name
    return Parameter(name, element, pointers, position, position, width=size // itemsize)


def _parameters(
    declared: list[Declared], fields: list[list[str]], codes: list[int], dtype: str, line: int
) -> tuple[Parameter, ...]:
    """Takes their codes off the front of `codes`."""

    def typed(name: str, position: int) -> Parameter:
        if parameter := _typed(name, codes.pop(0), position, dtype):
            return parameter
        raise UnsupportedError(
            f"The check cannot make a value for the parameter {name}. It can pass numbers, pointers to "
            "numbers or to vectors such as float4, and plain structs of those.",
            line,
        )

    parameters = []
    for position, (parameter, names) in enumerate(zip(declared, fields, strict=True)):
        if not names and codes[0] == 1 << 24:  # an empty struct, such as a functor
            parameters.append(
                Parameter(parameter.name, "uint8", 0, position, position, 0, codes.pop(0) >> 24, default=0)
            )
        elif not names:
            parameters.append(replace(typed(parameter.name, position), default=number(parameter.default)))
        else:
            struct_bytes, offset = codes.pop(0) >> 24, 0
            for name in names:
                field = typed(f"{parameter.name}.{name}", position)
                size = 8 if field.ndim else np.dtype(field.dtype).itemsize
                offset += -offset % size
                parameters.append(replace(field, offset=offset, struct_bytes=struct_bytes))
                offset += size
            if not 0 <= struct_bytes - offset < 16:
                raise UnsupportedError(
                    f"The struct {parameter.name} is not a plain list of numbers and pointers.", line
                )
    return tuple(parameters)
