"""What a kernel's scalar parameters may stand for. Names only say which of several is which."""

from collections.abc import Iterator, Mapping

from ...compiler.arguments import number
from ...compiler.outline import HostLaunch, Parameter
from ...compiler.parameter_names import count_among, suggests
from ...core.errors import InputError
from ..options import SCALAR_ROLES, Options
from ..planning.setup import Role
from .usage import Usage

Meanings = dict[str, str]
"""A role, or `one`, by parameter."""


def readings(
    parameters: tuple[Parameter, ...],
    given: Mapping[str, str],
    use: Usage,
    options: Options,
    host: HostLaunch | None,
) -> list[tuple[Role, ...]]:
    """Each way to read them, the likeliest first. There is at least one, in which some may be `unknown`."""
    scalars = [p for p in parameters if not p.ndim]
    open_ = [p for p in scalars if p.name not in given and "int" in p.dtype and p.struct_bytes != 1]
    open_ = [p for p in open_ if p.default is None or suggests(p.name, "count")]
    # A size that the kernel never uses still tells which of the others is which.
    sizes = ("count", "rows", "columns")
    names = [p.name for p in open_ if p.name in use.scalars or any(suggests(p.name, each) for each in sizes)]
    taken = {"count" if text == "n" else text for text in given.values()}
    taken |= {
        each
        for name in given.keys() & {p.name for p in scalars}
        for each in sizes
        if suggests(name, each) and number(given[name]) is not None
    }
    flat = len(options.shape or ()) == 1
    vectors = any(p.width > 1 for p in parameters)
    meanings = list(
        _one_count(names[0], taken, flat, vectors)
        if len(names) == 1
        else _several(names, taken, flat, vectors)
    )
    if len(names) == 1 and flat and _is_no_size(names[0], host):
        meanings.insert(0, {})
    return [
        tuple(_role(p, given.get(p.name), each.get(p.name), use, host) for p in scalars) for each in meanings
    ]


def _is_no_size(name: str, host: HostLaunch | None) -> bool:
    """The host passes something other than the length of an array, as it does the width of a shuffle."""
    if not host or name not in host.scalars or not host.lengths or suggests(name, "count"):
        return False
    return host.scalars[name] not in host.lengths.values()


def _one_count(name: str, taken: set[str], flat: bool, vectors: bool) -> Iterator[Meanings]:
    """The only whole number is a size, whatever it is called: running the kernel tells which."""
    sides = [] if flat else [side for side in ("columns", "rows") if side not in taken]
    counts = (
        []
        if taken & {"count", "rows", "columns"} and not suggests(name, "count")
        else ["count", *["vectors"] * vectors]
    )
    named = [role for role in ("block", "blocks", "bins", "columns", "rows") if suggests(name, role)]
    likeliest = [role for role in named if role in sides or role == "bins"] or counts or named or sides
    for role in dict.fromkeys([*likeliest, *sides, *counts, *named]) or [""]:
        yield {name: role}


def _several(names: list[str], taken: set[str], flat: bool, vectors: bool) -> Iterator[Meanings]:
    meant = {name: role for name in names for role in ("bins", "blocks", "block") if suggests(name, role)}
    if not flat:
        meant |= {name: "columns" for name in names if suggests(name, "pitch")}
    rest = [name for name in names if name not in meant and not suggests(name, "other")]
    sided = any(suggests(name, side) for name in rest for side in ("rows", "columns"))
    if len(rest) == 1:
        yield from (meant | each for each in _one_count(rest[0], taken, flat, vectors))
    elif len(rest) in (2, 3) and (sided or not flat) and not taken & {"rows", "columns"}:
        # Sizes are listed from the outermost in, as in (batch, tokens, channels).
        first, *middle, last = sorted(rest, key=lambda n: suggests(n, "columns") - suggests(n, "rows"))
        between = {
            name: "count" if suggests(name, "count") and name.lower() != "n" else "one" for name in middle
        }
        yield meant | between | {first: "rows", last: "columns"}
        if not (suggests(first, "rows") and suggests(last, "columns")):
            yield meant | between | {first: "columns", last: "rows"}
    else:
        sides = {name: side for name in rest for side in ("rows", "columns") if suggests(name, side)}
        meant |= sides if len(sides) == len(set(sides.values())) else {}  # channels and width are not both it
        meant |= {name: "blocks" for name in rest if suggests(name, "count") and suggests(name, "of outputs")}
        count = (
            None if "count" in taken else count_among([name for name in rest if meant.get(name) != "blocks"])
        )
        yield meant | ({count: "count"} if count else {})


def _role(
    parameter: Parameter, text: str | None, meaning: str | None, use: Usage, host: HostLaunch | None
) -> Role:
    name = parameter.name
    if text in (*SCALAR_ROLES, "n"):
        return Role(parameter, "count" if text == "n" else str(text))
    if text is not None and number(text) is None:
        raise InputError(f"{name} must be a number, or one of {', '.join(SCALAR_ROLES)}; not {text!r}.")
    if text is not None or meaning == "one":
        return Role(parameter, "value", 1 if text is None else number(text), assumed=text is None)
    if meaning:
        return Role(parameter, meaning)
    if "float" in parameter.dtype and suggests(name, "epsilon"):
        return Role(parameter, "epsilon")
    value = host.scalars.get(name, parameter.default) if host else parameter.default
    value = 0 if value is None and name not in use.scalars else value
    if (
        value is None
        and "float" in parameter.dtype
        and (suggests(name, "factor") or suggests(name, "addend"))
    ):
        return Role(parameter, "value", int(suggests(name, "factor")), assumed=True)
    return Role(parameter, "unknown" if value is None else "value", value)
