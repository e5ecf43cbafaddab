"""Which parameters are inputs, the output and the count, and which reduction the kernel is meant to be."""

from dataclasses import dataclass

from ...core.errors import InputError
from ...problems.reference import Number
from ..names import count_among, suggests
from ..options import SCALAR_ROLES, ArraySetting, Options, number
from ..outline import Compiled, HostLaunch, Parameter
from .usage import Usage

EXTREME = "extreme"
"""A max or a min: comparisons and branches do not say which."""


@dataclass(frozen=True)
class Role:
    parameter: Parameter
    role: str
    """One of `ARRAY_ROLES` or `SCALAR_ROLES`; `value` for another scalar, or `unknown` until it has one."""
    value: Number | None = None
    """A scalar's value, or what fills an array."""
    shape: tuple[int, ...] | None = None
    """Where the user gave one."""

    @property
    def name(self) -> str:
        return self.parameter.name


def assign(compiled: Compiled, use: Usage, options: Options, host: HostLaunch | None) -> tuple[Role, ...]:
    settings = _settings(compiled, options)
    arrays = [p for p in compiled.parameters if p.ndim]
    scalars = [p for p in compiled.parameters if not p.ndim]
    roles = {
        r.name: r for r in (*_arrays(arrays, settings, use, options), *_scalars(scalars, settings, host))
    }
    return tuple(roles[parameter.name] for parameter in compiled.parameters)


def _settings(compiled: Compiled, options: Options) -> dict[str, str]:
    """`--arg` by parameter. A struct's field may go by its own name."""
    names = [parameter.name for parameter in compiled.parameters]
    settings = {}
    for name, text in options.args.items():
        matches = [name] if name in names else [each for each in names if each.endswith(f".{name}")]
        if len(matches) == 1:
            settings[matches[0]] = text
        elif name not in compiled.constants:
            raise InputError(
                f"{compiled.kernel.name} has no parameter or constant {name!r} to set. "
                f"Its parameters are {', '.join(names) or 'none'}."
            )
    return settings


def _arrays(arrays: list[Parameter], settings: dict[str, str], use: Usage, options: Options) -> list[Role]:
    given = {
        p.name: ArraySetting.of(p.name, settings[p.name]) if p.name in settings else ArraySetting()
        for p in arrays
    }
    roles = {name: setting.role for name, setting in given.items() if setting.role}
    free = [p.name for p in arrays if p.name not in roles]
    read_only = [n for n in free if n in use.read - use.written and given[n].fill is None]
    # `*n` and `n[0]`: a count that is passed as an array.
    roles |= {n: "count" for n in read_only[1:] if suggests(n, "count") and not suggests(n, "input")}
    inputs = [name for name in read_only if name not in roles]
    if not inputs and "input" not in roles.values() and free:
        inputs = [max(free, key=lambda n: (n in use.read, not suggests(n, "output"), suggests(n, "input")))]
    roles |= dict.fromkeys(inputs, "input")

    fed = {name for name, role in roles.items() if role == "input"}
    free = [name for name in free if name not in roles]
    likely = [n for n in free if use.holds[n] & fed or not suggests(n, "counter")]
    likely = [n for n in likely if n in use.written or not fed & use.written]
    if likely and "output" not in roles.values() and options.result != "inplace":
        dtypes = {p.name: p.dtype for p in arrays}

        def merit(name: str) -> tuple[bool, ...]:
            final = name not in use.read or name in use.atomic
            like_input = dtypes[name] in {dtypes[each] for each in fed}
            return (name in use.written, bool(use.holds[name] & fed), final, not suggests(name, "scratch"),
                    like_input, suggests(name, "output"), "%ctaid" not in use.indexed_by[name])  # fmt: skip

        roles[max(likely, key=merit)] = "output"
    return [_array_role(p, roles.get(p.name, "scratch"), given[p.name]) for p in arrays]


def _array_role(parameter: Parameter, role: str, given: ArraySetting) -> Role:
    declared = (parameter.length,) if parameter.length and role != "input" else None
    fill = parameter.default if given.fill is None and declared else given.fill
    return Role(parameter, role, fill, given.shape or declared)


def _scalars(scalars: list[Parameter], settings: dict[str, str], host: HostLaunch | None) -> list[Role]:
    whole = [p.name for p in scalars if p.name not in settings and "int" in p.dtype and p.struct_bytes != 1]
    whole = [p.name for p in scalars if p.name in whole and (p.default is None or suggests(p.name, "count"))]
    count = None if {"count", "n"} & set(settings.values()) else count_among(whole)
    if (
        count
        and not suggests(count, "count")
        and any(suggests(n, "count") or suggests(n, "rows") for n in settings)
    ):
        count = None
    roles = []
    for parameter in scalars:
        name, text = parameter.name, settings.get(parameter.name)
        named = next((role for role in SCALAR_ROLES[1:] if name in whole and suggests(name, role)), None)
        value = host.scalars.get(name, parameter.default) if host else parameter.default
        if text in (*SCALAR_ROLES, "n") or (text is None and name == count):
            roles.append(Role(parameter, text if text in SCALAR_ROLES else "count"))
        elif text is not None and number(text) is None:
            raise InputError(f"{name} must be a number, or one of {', '.join(SCALAR_ROLES)}; not {text!r}.")
        elif text is not None:
            roles.append(Role(parameter, "value", number(text)))
        else:
            roles.append(
                Role(parameter, named or ("unknown" if value is None else "value"), None if named else value)
            )
    return roles


def operation(use: Usage, inputs: list[str]) -> str:
    """The reduction that the kernel's arithmetic on its inputs points to: an op, or `EXTREME`."""
    done = {name for name, arrays in use.operations.items() if arrays & set(inputs)}
    if "other" in done or len(inputs) > 2:
        return "none"
    if "product" in done or len(inputs) == 2:
        paired = len(inputs) == 2 and use.operations["product"] >= set(inputs)
        return "dot" if paired and done <= {"product", "add"} else "none"
    if len(done) > 1 and "add" in done:  # a compare-and-swap loop compares too
        return "sum" if done == {"add", "compare"} and use.atomic else "none"
    if {"max", "min"} <= done:
        return "none"
    return next((op for op in ("max", "min") if op in done), EXTREME if "compare" in done else "sum")
