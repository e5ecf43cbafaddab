"""Which parameters are inputs, the output and the count."""

from ...compiler.arguments import ArraySetting
from ...compiler.outline import Compiled, HostLaunch, Parameter
from ...compiler.parameter_names import suggests
from ...core.errors import InputError
from ..options import Options
from ..planning.setup import Role
from .scalars import readings
from .usage import Usage


def assign(
    compiled: Compiled, use: Usage, options: Options, host: HostLaunch | None
) -> list[tuple[Role, ...]]:
    """Each way to read the parameters, the likeliest first."""
    settings = _settings(compiled, options)
    arrays = _arrays([p for p in compiled.parameters if p.ndim], settings, use, options)
    by_name = (
        {r.name: r for r in (*arrays, *each)}
        for each in readings(compiled.parameters, settings, use, options, host)
    )
    return [tuple(roles[parameter.name] for parameter in compiled.parameters) for roles in by_name]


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
    in_place = [n for n in free if n in use.read & use.written and not suggests(n, "output")]
    if (
        inputs
        and in_place
        and all(suggests(n, "per column") for n in inputs)
        and not any(suggests(n, "output") for n in free)
    ):
        inputs.append(in_place[0])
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
