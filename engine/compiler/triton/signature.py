"""The values of a kernel's `constexpr` parameters, and the types of its others."""

import ast
import math
import re
from collections.abc import Mapping

from ...core.number_types import NAMED
from ..arguments import ArraySetting, number
from ..outline import HostLaunch, Parameter
from ..parameter_names import suggests
from ..python.constants import Ref
from ..python.script import defaults
from ..settings import CompileSettings
from .device import TritonFunction
from .uses import Uses

_USUAL_TILE = 128
_OTHER_TILE = 8
_SQUARE_TILE = 16
_LONGEST_TILE = 1 << 15
_FACTOR = re.compile(r"(?i).*(scale|alpha|beta|gamma|temp|momentum|decay|cap\b|smooth).*|lr|p")
_INDICES = re.compile(r"(?i)(.*_)?(idx|ind(ex|ices)|ids?|labels?|targets?)(_.*)?")


def constexpr_values(
    kernel: TritonFunction,
    use: Uses,
    settings: CompileSettings,
    host: HostLaunch | None,
    first: Mapping[str, str],
) -> tuple[dict[str, str], dict[str, str]]:
    """Those that the user or the script gives, and those that are assumed. `first` is a configuration."""
    names = list(defaults(kernel.tree))
    written = {name: _text(value) for name, value in kernel.defaults.items() if name in kernel.constexprs}
    written |= {name: text for name, text in first.items() if name in kernel.constexprs}
    written |= {name: text for name, text in zip(names, host.template if host else (), strict=False) if text}
    for name in settings.args.keys() & {*written, *kernel.constexprs}:
        written[name] = settings.args[name]
    left = [name for name in names if name in kernel.constexprs and name not in written]
    tiles = [name for name in left if name in use.tiles]
    shapes = [settings.shape] if settings.shape else list(host.shapes.values()) if host else []
    shape = max(shapes, key=math.prod, default=(_USUAL_TILE,))
    # A row must fit in a block that we choose, unless the kernel loops over it.
    is_cut = len(shape) == 1 and "program_id" in ast.dump(kernel.tree)
    per_thread = math.prod(settings.block or (_USUAL_TILE,))
    row = per_thread if is_cut else min(1 << (shape[-1] - 1).bit_length(), _LONGEST_TILE)
    is_square = len(use.tiles & kernel.constexprs) == 1 and "[:, None]" in ast.unparse(kernel.tree)
    assumed = {}
    for name in left:
        if name in use.unrolled or name in tiles[:-1]:
            value: object = _OTHER_TILE
        elif name in tiles:
            value = min(row, _SQUARE_TILE) if is_square else row
        elif "type" in name.lower():
            value = "tl.float32"
        elif suggests(name, "epsilon"):
            value = 1e-5
        elif suggests(name, "rows") and (len(shape) > 1 or not shapes):
            value = math.prod(shape[:-1]) if shapes else _OTHER_TILE
        elif suggests(name, "count") or suggests(name, "columns") or name in use.limits:
            value = 1 if name == "num_stages" else shape[-1]
        else:
            value = False if name in use.tests else 1
        assumed[name] = str(value)
    return {name: written[name] for name in names if name in written}, assumed


def _text(value: object) -> str:
    return f"tl.{value.name.rpartition('.')[2]}" if isinstance(value, Ref) else repr(value)


def parameters_of(
    kernel: ast.FunctionDef,
    constexprs: Mapping[str, str],
    use: Uses,
    settings: CompileSettings,
    host: HostLaunch | None,
) -> tuple[Parameter, ...]:
    """Those that are passed at the launch. The user's type replaces that of the script's data."""
    host = host or HostLaunch(line=0)
    written = dict(host.dtypes) if settings.host_types else {}
    data = (dtype for name, dtype in written.items() if name not in use.indices and name in use.read)
    old = next(data, "float32")
    new = settings.dtype or old
    parameters = []
    for position, name in enumerate(name for name in defaults(kernel) if name not in constexprs):
        text, default = settings.args.get(name, ""), getattr(defaults(kernel)[name], "value", None)
        default = default if isinstance(default, int | float) else None
        is_array = name in use.pointers or name in host.shapes or name in host.dtypes
        if is_array or text.startswith(("input", "output", "scratch")):
            own = ArraySetting.of(name, text).dtype if text else None
            is_whole = name in use.indices or _INDICES.fullmatch(name)
            usual = "int32" if suggests(name, "counter") else "int64" if is_whole else new
            dtype = new if written.get(name) == old or settings.one_type else written.get(name, usual)
            parameters.append(Parameter(name, own or dtype, 1, position, position))
        else:
            value = number(text) if text else host.scalars.get(name, default)
            parameters.append(
                Parameter(name, _scalar_type(name, value), 0, position, position, default=default)
            )
    return tuple(parameters)


def _scalar_type(name: str, value: float | None) -> str:
    if isinstance(value, float) or (value is None and (suggests(name, "epsilon") or _FACTOR.fullmatch(name))):
        return "float32"
    return "int32" if NAMED["int32"].lowest <= (value or 0) <= NAMED["int32"].highest else "int64"
