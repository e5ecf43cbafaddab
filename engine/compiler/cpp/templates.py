"""Chooses a template kernel's arguments: the user's, the host code's, or ones that suit the launch."""

import math
import re

from ...core.errors import InputError
from ...core.geometry import dim3
from ...core.number_types import NAMED
from ...core.wording import Advice, Message, Option
from ..arguments import number
from ..outline import HostLaunch
from ..settings import CompileSettings
from .declarations import Declared

_CPP = {name: each.cpp for name, each in NAMED.items()}
_NUMBER_TYPE = re.compile(
    r"(unsigned ?)?(int|long long|short|char)?|float|double|(__)?half|(__)?nv_bfloat16|u?int\d+_t"
)
_WHOLE_TYPE = re.compile(r"(?i).*(int|long|short|unsigned|size|index|auto|\b[ui]\d+).*")
_OPERATION = re.compile(r"(?i)^(op|f$|fn|func|reduc)|(op|functor|func)(_?t|_?type)?$")
_POWER_OF_TWO = re.compile(r"(?i)(?<!not)(?<!non)(?<!n[o][tn]_)pow(er)?_?(of)?_?(2|two)")
_BLOCK = r"(block|blk|cta|tb)(size|dim|threads|width)?x?|(n|num)?threads(per(block|cta)|inblock)?|tpb|bs|nt"
_WIDTH = 32


def as_code(name: str, value: str) -> str:
    """A setting's value, as C++ writes it."""
    if not re.fullmatch(r"[\w:<>,.+\-*() ]{1,100}", value):
        raise InputError(f"{name} must be a number or the name of a type, not {value!r}.")
    return _CPP.get(value, value.lower() if value in ("True", "False") else value)


def instantiate(
    template: list[Declared], settings: CompileSettings, written: HostLaunch | None, launch: HostLaunch | None
) -> dict[str, str]:
    """`launch` is the host code's for the user's block, and `written` the one that it has."""
    chosen: dict[str, str] = {}
    launched = dict(zip(template, launch.template if launch else (), strict=False))
    first_type = next((p for p in template if p.is_type and not _OPERATION.search(p.name)), None)
    old_block = math.prod(written.block) if written and written.block else None
    n, old_n = (
        math.prod(settings.shape or (1,)),
        math.prod(written.shape) if written and written.shape else None,
    )
    for parameter in template:
        name, given = parameter.name, launched.get(parameter, "")
        default = re.sub(r"\w+", lambda word: chosen.get(word[0], word[0]), parameter.default)
        if name in settings.args:
            chosen[name] = as_code(name, settings.args[name])
        elif parameter.is_type:
            chosen[name] = _type(name, given, default, settings.dtype, parameter is first_type)
        elif "bool" in parameter.words:
            if is_fitted(parameter) and (not given or n != old_n):
                given = str(int(_fills_blocks_exactly(settings)))
            chosen[name] = default or "false" if number(given) is None else str(bool(number(given))).lower()
        elif not _WHOLE_TYPE.fullmatch(parameter.element):  # an enum
            known_by_name = re.fullmatch(r"[A-Za-z_][\w:]*", given)
            chosen[name] = (
                given
                if known_by_name
                else default or f"{''.join(w for w in parameter.words if w != 'const')}({number(given) or 0})"
            )
        elif number(given) is not None and number(given) == old_n != old_block:
            chosen[name] = str(n)
        else:
            threads = math.prod(settings.block or (1,))
            if number(given) is None or number(given) == old_block != threads:
                given = "" if given or _is_named(name, _BLOCK) else default
            chosen[name] = given or _suitable(parameter, settings)
    return chosen


def is_fitted(parameter: Declared) -> bool:
    return "bool" in parameter.words and bool(_POWER_OF_TWO.search(parameter.name))


def _fills_blocks_exactly(settings: CompileSettings) -> bool:
    """Kernels take "n is a power of two" to mean that each thread's two loads need no test."""
    n = math.prod(settings.shape or (1,))
    return n.bit_count() == 1 and n >= 2 * math.prod(settings.block or (1,))


def _type(name: str, given: str, default: str, dtype: str | None, first: bool) -> str:
    if _OPERATION.search(name):
        if not (given or default):
            advice = Advice(" Set it with ", Option("arg", "TYPE", name), ".")
            raise InputError(Message(f"Which operation is the template parameter {name}?", advice))
        return as_code(name, given) if given else default
    given = given if _NUMBER_TYPE.fullmatch(given) else ""
    if re.search(r"(?i)index|idx|size|offset", name):
        return given or default or "int"
    data = _CPP.get(dtype or "", "")
    if re.search(r"(?i)acc|compute", name) and dtype and NAMED[dtype].size == 2:
        data = "float"
    return (data or given or default if first else default or given or data) or "float"


def _suitable(parameter: Declared, settings: CompileSettings) -> str:
    """For a whole number, going by its name. The report says which instance was compiled."""
    shape, block = settings.shape or (1,), dim3(settings.block or 1)
    meanings = {
        r"(block|threads)(dim|size)?x": block[0],
        r"(block|threads)(dim|size)?y": block[1],
        r"(block|threads)(dim|size)?z": block[2],
        _BLOCK: math.prod(block),
        r"(logical)?warp(size|threads|width)?|lanes|.*groupsize": min(_WIDTH, math.prod(block)),
        r"(n|num)?warps.*": math.ceil(math.prod(block) / _WIDTH),
        r".*(vec|pack).*": math.gcd(shape[-1], 4),
        r".*(perthread|items|unroll|coars|factor|ilp).*|[iev]pt": 1,
        r"(n|num)?rows|m": shape[0],
        r"(n|num)?col(umn)?s|[cdk]|(hidden|head|embed)(size|dim)?|dim": shape[-1],
        r"n|size|len(gth)?|count|num(el|elements|elems)": math.prod(shape),
    }
    name = parameter.name
    return str(next((size for names, size in meanings.items() if _is_named(name, names)), math.prod(block)))


def _is_named(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, re.sub(r"^k(?=[A-Z_])|_", "", name).lower()))
