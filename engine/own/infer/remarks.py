"""What a report says of its settings: where each came from, and what the user's own launch must give."""

import math
from collections.abc import Iterator

from ...analysis.words import number
from ...compiler import limits
from ...core.geometry import show
from ...core.settings import Source
from ...core.text import counted
from ...core.trace.answer import cell_name
from ...core.wording import Message, Option, give
from ..options import Options
from ..planning.setup import Claim, Role, Setup
from .infer_setup import Inference
from .launch import launch_options
from .survey import Survey

KERNEL_ALONE = (
    "This verdict is on the kernel alone: the host code around it was not run. "
    "To check the whole program, run `reduction-lab exec FILE`."
)
_MEANINGS = {
    "output": "the output", "scratch": "working space", "count": "the count", "block": "the block size",
    "blocks": "the number of blocks", "rows": "the rows", "columns": "the columns", "epsilon": "epsilon",
}  # fmt: skip


def sources(inference: Inference, options: Options) -> dict[str, Source]:
    setup = inference.setup
    chosen = {"op": options.op or options.reference, "data": options.data_was_given}
    if setup.named("epsilon") or (setup.problem and setup.problem.takes_epsilon):
        chosen["epsilon"] = options.epsilon is not None
    found: dict[str, Source] = {name: each.source for name, each in inference.settings.items()}
    for name, was in chosen.items():
        found[name] = "given" if was else "assumed"
    found |= dict.fromkeys((role.name for role in setup.roles if role.assumed), "assumed")
    return found | {f"{name}'s start": source for name, source in _starts(inference).items()}


def _starts(inference: Inference) -> dict[str, Source]:
    """Of the arrays whose first contents matter."""
    setup, arrays, host = inference.setup, inference.results.trial.arrays, inference.host
    unwritten = {
        cells.buffer
        for cells in (
            setup.claim.answer.places if setup.claim and setup.claim.answer.kind == "vector" else ()
        )
        if arrays[cells.buffer].written[: cells.end].sum() < cells.count
    }
    starts: dict[str, Source] = {}
    for name, role in setup.arrays.items():
        if role.role in ("output", "scratch") and (arrays[name].needs_start or name in unwritten):
            read = role.parameter.length or (host and name in host.fills and not host.fills[name].step)
            given = role.value is not None and name in inference.results.survey.options.args
            starts[name] = "given" if given else "read" if read else "assumed"
    return starts


def conditions(inference: Inference) -> Iterator[str]:
    setup, settings, use = inference.setup, inference.settings, inference.results.survey.usage
    sizes, launched = setup.geometry, []
    if settings["grid"].source == "assumed" and sizes.blocks > 1 and not use.reads_grid_size:
        launched.append(f"{show(setup.grid) if len(setup.grid) > 1 else format(sizes.blocks, ',')} blocks")
    elif settings["grid"].source == "assumed" and use.reads_grid_size and not use.block_axes:
        launched.append("1 block")  # it expects more, and they would all do the same
    if sizes.shared_bytes and "shared bytes" in settings and settings["shared bytes"].source == "assumed":
        launched.append(counted(sizes.shared_bytes, "shared byte"))
    if launched:
        yield f"it is launched with {' and '.join(launched)}"
    if (
        setup.problem
        and setup.problem.answer == "each"
        and setup.claim
        and setup.sizes.get(name := setup.claim.answer.buffer) == (setup.n + 1,)
    ):
        yield f"{name} has room for {setup.n + 1:,} values"
    if needs_opt_in(inference):
        yield "the host opts in to more than 48 kB of shared memory"
    yield from (f"{role.name} is {role.value}" for role in setup.roles if role.assumed)
    for name, source in _starts(inference).items():
        if source == "assumed":
            start = setup.starts.get(name, 0)
            whole = "int" in setup.arrays[name].parameter.dtype and math.isinf(start)
            extreme = f"its type's {'highest' if start > 0 else 'lowest'} value"
            yield f"{name} starts at {extreme if whole else number(start)}"


def needs_opt_in(inference: Inference) -> bool:
    static = inference.results.survey.usage.static_shared
    return inference.setup.geometry.shared_bytes + static > limits.STATIC_SHARED_BYTES


def notes(inference: Inference) -> Iterator[str]:
    setup, survey = inference.setup, inference.results.survey
    options, claim = survey.options, inference.recognition.claim
    yield from filter(None, (setting.note for setting in inference.settings.values()))
    if claim.problem and not options.op and not setup.reference:
        how = "by running it" if inference.recognition.matched else "from what it does with its input"
        taken = f"Taken to be the {claim.framing.describe(claim.problem)}, {how}. If it is not, "
        yield Message(taken, give, Option("op"), ".")
    if (claim.problem or setup.reference) and not (options.result or options.passes):
        where = _place(claim, setup)
        yield Message(f"The answer is read from {where}. If it is elsewhere, ", give, Option("result"), ".")
    for other in setup.others:
        if other.problem:
            yield f"It also leaves the {other.framing.describe(other.problem)} in {_place(other, setup)}."
    if claim.problem and claim.problem.takes_epsilon and options.epsilon is None:
        yield Message(
            f"Epsilon is taken to be {setup.epsilon:g}. If yours differs, ", give, Option("epsilon"), "."
        )
    if needs_opt_in(inference):
        yield (
            f"A launch with more than {limits.STATIC_SHARED_BYTES:,} bytes of shared memory fails, unless "
            "the host "
            "first opts in, with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize. How "
            "much it "
            "can then have depends on the card."
        )
    if (host := survey.host) and (offer := launch_options(host)):
        pairs = [(host.block, setup.block), (host.grid, setup.grid), (host.shape, setup.shape)]
        differs = any(theirs and math.prod(theirs) != math.prod(ours) for theirs, ours in pairs)
        if differs or host.shared_bytes not in (None, setup.geometry.shared_bytes):
            shared = " and no shared bytes" if host.shared_bytes == 0 and setup.geometry.shared_bytes else ""
            yield Message(
                f"The launch on line {host.line} reads as ",
                offer,
                f"{shared}. That is not the launch that was checked.",
            )


def _place(claim: Claim, setup: Setup) -> str:
    answer = claim.answer
    if answer.kind == "partials":
        return f"{answer.buffer}, as partial results that are then combined"
    where = (
        cell_name(answer.places, 0)
        if answer.kind == "value"
        else " and ".join(c.buffer for c in answer.places)
    )
    return f"{where}, in place" if setup.arrays[answer.buffer].role == "input" else where


def roles_note(setup: Setup) -> Message:
    further = setup.claim.framing.optional if setup.claim else ()
    optional = dict(
        zip([role.name for role in setup.inputs][len(setup.inputs) - len(further) :], further, strict=True)
    )
    results = {claim.answer.buffer for claim in (setup.claim, *setup.others) if claim}

    def meaning(role: Role) -> str:
        if role.name in optional:
            return f"the {optional[role.name]}"
        if role.role == "input":
            return (
                f"{'the' if len(setup.inputs) - len(optional) == 1 else 'an'} input ({role.parameter.dtype})"
            )
        if role.parameter.ndim and len(results) > 1 and role.name in results:
            return "an output"
        counts = {
            "vectors": f"the count of vectors, n / {setup.inputs[0].parameter.width}",
            "bins": f"the bins, {setup.bins:,}",
        }
        return (_MEANINGS | counts).get(role.role, str(role.value))

    listed = ", ".join(f"{role.name} is {meaning(role)}" for role in setup.roles)
    return Message(f"Parameters: {listed}. To correct one, ", give, Option("arg", "ROLE", "NAME"), ".")


def whole_program(survey: Survey) -> str:
    return KERNEL_ALONE if survey.host or "<<<" in survey.compiled.kernel.source else ""


def unchecked(inference: Inference) -> str:
    points = ["launches with these values", "allocates and copies every array in full, with these types"]
    if reset := list(_starts(inference)):
        points.append(f"resets {' and '.join(reset)} before every launch")
    if inference.recognition.claim.answer.kind == "partials" and not inference.setup.passes:
        points.append("combines the partial results correctly")
    return (
        f"Host code is never run, so it is not checked that yours {'; '.join(points)}; and waits for the "
        "kernel and looks for errors."
    )
