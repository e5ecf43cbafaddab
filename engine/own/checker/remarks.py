"""What a report says of its call: what the user's own launch must give, and what else to know."""

import math
from collections.abc import Iterator

from ...analysis.words import listed, number
from ...compiler import limits
from ...core.data.patterns import PATTERNS, Pattern
from ...core.geometry import show
from ...core.number_types import number_type
from ...core.text import counted
from ...core.trace.answer import cell_name
from ...core.trace.data import Trace
from ...core.wording import Message, Option, give
from ..call.call import Argument, Call
from ..recognition.claim import Claim
from ..search.other_bins import counts_its_data
from ..search.shapes import products
from .prepare import Prepared

KERNEL_ALONE = (
    "This verdict is on the kernel alone: the host code around it was not run. "
    "To check the whole program, run `reduction-lab exec FILE`."
)


def conditions(prepared: Prepared, trace: Trace, any_grid: bool = False) -> Iterator[str]:
    """Each can follow "if". `any_grid` says that the kernel has also passed with fewer blocks."""
    call, completed = prepared.call, prepared.completed
    if launch := _launch(prepared, any_grid):
        yield f"it is launched with {launch}"
    yield from _upper_limits(prepared)
    compiled = prepared.survey.compiled
    yield from (f"{name} is {text}" for name, text in compiled.assumed.items() if compiled.is_specialised)
    if _needs_opt_in(prepared):
        yield "the host opts in to more than 48 kB of shared memory"
    sides = {side for array in call.arrays.values() for side in array.shape}
    for each in call.arguments:
        used = each.name in prepared.survey.usage.scalars
        is_side = (
            isinstance(each.value, int)
            and each.value > 1
            and each.value in sides
            and not number_type(each.parameter.dtype).is_float
        )
        if each.role == "value" and each.source == "assumed" and used and not is_side:
            yield f"{each.name} is {number(each.value)}"
        if (
            each.role in ("block", "blocks")
            and used
            and each.name not in prepared.survey.settings
            and each.source == "assumed"
        ):
            yield f"{each.name} is the {'block size' if each.role == 'block' else 'number of blocks'}"
    required = {
        name
        for claim in (call.claim, *call.others)
        if claim
        for name in claim.shapes
        if math.prod(claim.shapes[name]) == call.arrays[name].size
    }
    sides = {
        *completed.sizes.values(),
        *(call.shape if not completed.sizes or call.arrays[call.data_name].source != "assumed" else ()),
    }
    usual, largest = products([*sides, call.geometry.blocks]), max(sides, default=0)
    for each in call.arrays.values():
        is_unusual = (
            each.size not in usual and each.size > max(largest, prepared.bins) and len(each.shape) == 1
        )
        if each.source == "assumed" and each.name not in required and is_unusual:
            yield f"{each.name} has room for {each.size:,} values"
        if each.start_source == "assumed":
            yield _start(each)
    yield from () if prepared.survey.options.data_was_given else _range_of_values(prepared)
    yield from (each.clause for each in trace.not_reset)
    yield from (each.clause for each in trace.padding)


def _range_of_values(prepared: Prepared) -> Iterator[str]:
    """For a kernel that counts its data in bins."""
    call, data = prepared.call, prepared.call.data
    if prepared.bins and call.problem:
        what = "values are whole numbers" if call.problem.name == "histogram" else "bytes are"
        yield f"the {what} from 0 to {prepared.bins - 1:,}"
    elif isinstance(data, Pattern) and counts_its_data(prepared.completed.trial):
        whole = f"whole numbers from 0 to {data.bins - 1:,}"
        yield f"the values are {whole if data.name == 'every-bin' else PATTERNS[data.name]}"


def _launch(prepared: Prepared, any_grid: bool) -> str:
    call, use = prepared.call, prepared.survey.usage
    sizes, parts = call.geometry, []
    blocks = f"{show(call.grid)} blocks" if len(call.grid) > 1 else counted(sizes.blocks, "block")
    threads = f"{show(call.block)} threads" if len(call.block) > 1 else counted(sizes.threads, "thread")
    # A kernel that asks for the grid's size but not for its block would do the same in every block.
    grid_matters = (sizes.blocks > 1 and not any_grid) or (use.reads_grid_size and not use.block_axes)
    needs_grid = call.sources["grid"] == "assumed" and grid_matters
    if call.sources["block"] == "assumed":
        parts.append(f"{blocks} of {threads}" if needs_grid else f"{threads} per block")
    elif needs_grid:
        parts.append(blocks)
    if sizes.shared_bytes and call.sources["shared bytes"] == "assumed":
        parts.append(counted(sizes.shared_bytes, "shared byte"))
    n = show(call.shape) if len(call.shape) > 1 else f"{call.n:,}"
    if call.arrays[call.data_name].source != "assumed":
        return " and ".join(parts)
    return f"{' and '.join(parts)} for {n} inputs" if parts else f"{n} inputs"


def _upper_limits(prepared: Prepared) -> Iterator[str]:
    """The assumed sizes that had to be smaller than at first, for the kernel to read all of its input."""
    completed = prepared.completed
    ours = completed.trial.proposal
    failed = [t.proposal for t in completed.search.tried if t.proposal.block == ours.block and not t.survives]
    for name, size in completed.assumed_sizes.items() if not ours.data else ():
        if size >= 16 and any(each.values.get(name, 0) > size for each in failed):
            yield f"{name} is at most {size:,}"


def _start(array: Argument) -> str:
    if array.value is None:
        return f"{array.name} holds 0, 1, 2 and so on"
    if math.isinf(array.value) and not number_type(array.parameter.dtype).is_float:
        return f"{array.name} starts at its type's {'highest' if array.value > 0 else 'lowest'} value"
    return f"{array.name} starts at {number(array.value)}"


def _needs_opt_in(prepared: Prepared) -> bool:
    return (
        prepared.call.geometry.shared_bytes + prepared.survey.usage.static_shared > limits.STATIC_SHARED_BYTES
    )


def notes(prepared: Prepared, trace: Trace) -> Iterator[str]:
    call, survey, purpose = prepared.call, prepared.survey, prepared.completed.purpose
    options, host, claim = survey.options, survey.host, purpose.recognition.claim
    if (host or "<<<" in call.kernel.source) and not call.kernel.dialect.hides_threads:  # exec has no Triton
        yield KERNEL_ALONE
    yield from (*prepared.remark, *survey.repairs, *survey.compiled.notes)
    if host and host.shrunk:
        changes = listed([f"{each.name} from {each.written:,} to {each.used:,}" for each in host.shrunk])
        yield f"The host code's sizes are too large for the CPU model, so they were scaled down: {changes}."
    if options.shape and options.shape != call.shape:
        yield f"The kernel takes rows, so the {call.n:,} inputs were laid out as {show(call.shape)}."
    if call.is_compared and not (options.result or options.passes):
        yield f"The answer is read from {_place(claim, call)}."
    for other in (each for each in call.others if each.problem):
        yield f"It also leaves the {other.words} in {_place(other, call)}."
    if claim.problem and claim.problem.takes_epsilon and options.epsilon is None:
        taken = f"Epsilon is taken to be {claim.framing.epsilon:g}. If yours differs, "
        yield Message(taken, give, Option("epsilon"), ".")
    if survey.replaced_sizes:
        names = listed(list(survey.replaced_sizes))
        yield f"The host code makes {names} too large for the CPU model, so smaller values were assumed."
    if not options.data_was_given and prepared.short is not prepared:
        shorter = show(prepared.short.call.shape)
        yield f"Other data was tried on a shorter input, of {shorter} values."
    yield from _shared_notes(prepared, trace)
    yield from _branches_note(prepared)
    yield from _autotuning_note(prepared)
    yield from _other_launch(prepared)
    yield _unchecked(call)


def _shared_notes(prepared: Prepared, trace: Trace) -> Iterator[str]:
    call = prepared.call
    if trace.shared_needed and call.sources["shared bytes"] != "assumed":
        yield (
            f"The kernel needs {trace.shared_needed:,} bytes of dynamic shared memory; this launch gave it "
            f"{call.geometry.shared_bytes:,}."
        )
    if _needs_opt_in(prepared):
        yield (
            f"A launch with more than {limits.STATIC_SHARED_BYTES:,} bytes of shared memory fails, unless "
            "the host first opts in, with cudaFuncSetAttribute and "
            "cudaFuncAttributeMaxDynamicSharedMemorySize. How much it can then have depends on the card."
        )


def _branches_note(prepared: Prepared) -> Iterator[str]:
    branches = prepared.survey.compiled.branches
    own = [card for card, kernel in branches if kernel.ptx == prepared.call.kernel.ptx]
    if len(branches) > 1:
        shown = (
            f" This run is of the code for compute capability {own[0] // 10}.{own[0] % 10}." if own else ""
        )
        yield f"The source asks for __CUDA_ARCH__, and has {len(branches)} versions. All must pass.{shown}"


def _autotuning_note(prepared: Prepared) -> Iterator[str]:
    tuning = prepared.survey.compiled.autotuning
    if tuning and tuning.count > len(tuning.configurations):
        first = (
            f"The autotuner has {tuning.count:,} configurations. Only the first {len(tuning.configurations)}"
        )
        yield Message(f"{first} are checked. For another, ", give, "its values with ", Option("arg"), ".")
    elif tuning and tuning.count > 1:
        yield f"The autotuner has {tuning.count} configurations. All must pass."


def _other_launch(prepared: Prepared) -> Iterator[str]:
    """Where the user's settings have replaced the launch that the source has."""
    host, call = prepared.survey.host, prepared.call
    if host is None:
        return
    pairs = {"threads per block": (host.block, call.block), "blocks": (host.grid, call.grid)}
    theirs = [
        f"{show(own)} {what}"
        for what, (own, ours) in pairs.items()
        if own and math.prod(own) != math.prod(ours)
    ]
    if host.shared_bytes not in (None, call.geometry.shared_bytes):
        theirs.append(f"{host.shared_bytes:,} shared bytes" if host.shared_bytes else "no shared bytes")
    if theirs:
        yield f"The launch on line {host.line} has {listed(theirs)}. That is not the launch that was checked."


def _place(claim: Claim, call: Call) -> str:
    answer = claim.answer
    if answer.kind == "partials":
        return f"{answer.buffer}, as partial results that are then combined"
    where = (
        cell_name(answer.places, 0) if answer.kind == "value" else listed([c.buffer for c in answer.places])
    )
    return f"{where}, in place" if call.arrays[answer.buffer].role == "input" else where


def _unchecked(call: Call) -> str:
    points = ["launches with these values", "allocates and copies every array in full, with these types"]
    if reset := [each.name for each in call.arrays.values() if each.start_source and each.role != "input"]:
        points.append(f"resets {listed(reset)} before every launch")
    if call.claim and call.claim.answer.kind == "partials" and not call.passes:
        points.append("combines the partial results correctly")
    return (
        f"Host code is never run, so it is not checked that yours {'; '.join(points)}; and waits for the "
        "kernel and looks for errors."
    )
