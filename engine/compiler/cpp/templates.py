"""Chooses a template kernel's arguments: the user's, the host code's, or ones that suit the launch."""

import math
import re
from collections.abc import Collection
from itertools import pairwise

from ...core.errors import InputError
from ...core.number_types import NAMED
from ...core.wording import Advice, Message, Option
from ..arguments import number
from ..outline import HostLaunch
from .chunks import Chunk
from .declarations import Declared, parameters, template_parameters
from .open_sizes import OpenSizes, meaning_of

_CPP = {name: each.cpp for name, each in NAMED.items()}
_IN_TORCH = {"float16": "at::Half", "bfloat16": "at::BFloat16"}
_NUMBER_TYPE = re.compile(
    r"(unsigned ?)?(int|long long|short|char)?|float|double|(__)?half|(__)?nv_bfloat16|u?int\d+_t"
    r"|(at|c10|torch)::(Half|BFloat16)"
)
_WHOLE_TYPE = re.compile(r"(?i).*(int|long|short|unsigned|size|index|auto|\b[ui]\d+).*")
_OPERATION = re.compile(r"(?i)^(op|f$|fn|func|reduc)|(op|functor|func)(_?t|_?type)?$")
_POWER_OF_TWO = re.compile(r"(?i)(?<!not)(?<!non)(?<!n[o][tn]_)pow(er)?_?(of)?_?(2|two)")


def as_code(name: str, value: str) -> str:
    """A setting's value, as C++ writes it."""
    if not re.fullmatch(r"[\w:<>,.+\-*() ]{1,100}", value):
        raise InputError(f"{name} must be a number or the name of a type, not {value!r}.")
    return _CPP.get(value, value.lower() if value in ("True", "False") else value)


def instantiate(
    kernel: Chunk,
    own_types: Collection[str],
    sizes: OpenSizes,
    written: HostLaunch | None,
    launch: HostLaunch | None,
) -> dict[str, str]:
    """`launch` is the host code's launch for the sizes at hand, and `written` the one that it has."""
    chosen: dict[str, str] = {}
    settings, template = sizes.settings, template_parameters(kernel)
    called = {name.text for name, after in pairwise(kernel.tokens) if after.text == "("}
    operations = {p.element for p in parameters(kernel) if p.name in called}
    operations |= {p.name for p in template if p.is_type and _OPERATION.search(p.name)}
    launched = dict(zip(template, launch.template if launch else (), strict=False))
    first_type = next((p for p in template if p.is_type and p.name not in operations), None)
    old_block = math.prod(written.block) if written and written.block else None
    old_sizes = {*written.lengths.values(), *written.scalars.values()} if written else set()
    resized = bool(settings.shape) and math.prod(sizes.shape) not in old_sizes
    for parameter in template:
        name, given = parameter.name, launched.get(parameter, "")
        default = re.sub(r"\w+", lambda word: chosen.get(word[0], word[0]), parameter.default)
        if name in settings.args:
            chosen[name] = as_code(name, settings.args[name])
        elif name in operations or (parameter.is_type and given.partition("<")[0] in own_types):
            chosen[name] = _operation(name, given, default)
        elif parameter.is_type:
            chosen[name] = _type(name, given, default, settings.dtype, parameter is first_type)
        elif "bool" in parameter.words:
            if is_fitted(parameter) and (not given or resized):
                chosen[name] = sizes.whether_blocks_are_full(name)
            elif number(given) is not None:
                chosen[name] = str(bool(number(given))).lower()
            else:
                chosen[name] = default or sizes.assume(name, "false")
        elif not _WHOLE_TYPE.fullmatch(parameter.element):  # an enum
            kind = "".join(word for word in parameter.words if word != "const")
            known_by_name = re.fullmatch(r"[A-Za-z_][\w:]*", given)
            chosen[name] = given if known_by_name else default or f"{kind}({number(given) or 0})"
        elif resized and number(given) in old_sizes - {old_block} and meaning_of(name) == "n":
            chosen[name] = sizes.value(name, "n")
        elif number(given) is not None and number(given) == old_block:
            chosen[name] = sizes.follows_block[name] = str(math.prod(sizes.block))
        elif number(given) is not None:
            chosen[name] = given
        elif default and not given and meaning_of(name) != "threads":
            chosen[name] = default
        else:
            chosen[name] = sizes.value(name, meaning_of(name) or "other")
    return chosen


def is_fitted(parameter: Declared) -> bool:
    return "bool" in parameter.words and bool(_POWER_OF_TWO.search(parameter.name))


def _operation(name: str, given: str, default: str) -> str:
    if not (given or default):
        advice = Advice(" Set it with ", Option("arg", "TYPE", name), ".")
        raise InputError(Message(f"Which operation is the template parameter {name}?", advice))
    return as_code(name, given) if given else default


def _type(name: str, given: str, default: str, dtype: str | None, first: bool) -> str:
    given = given if _NUMBER_TYPE.fullmatch(given) else ""
    if re.search(r"(?i)index|idx|size|offset", name):
        return given or default or "int"
    data = _CPP.get(dtype or "", "")
    if name == "scalar_t":  # as AT_DISPATCH sets it
        data = _IN_TORCH.get(dtype or "", data)
    if re.search(r"(?i)acc|compute", name) and dtype and NAMED[dtype].size == 2:
        data = "float"
    return (data or given or default if first else default or given or data) or "float"
