"""For a race between blocks: a wider scope, a fence, or a barrier for the whole grid."""

import re
from collections.abc import Iterator

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_atomic
from ....compiler.syntax.spelling import swap
from ....compiler.syntax.tree import Node, first
from ....core.trace.hazards import Race
from .barriers import gaps, sides
from .edit import Edit
from .scene import EditContext

_WIDER = (
    (r"((?:__)?threadfence|atomic[A-Z]\w+)_block", r"\1"),
    (r"(.*thread_scope_)(block|thread)", r"\1device"),
    (r"(.*memory_order_)(relaxed|release|acquire)", r"\1acq_rel"),
)
_FITS = (
    "A barrier for the grid needs all blocks on the GPU at once, so the grid must be small enough for that."
)


def widen_scope(scene: EditContext, race: Race) -> Iterator[Edit]:
    if race.reach < 2:
        return
    for pattern, wider in _WIDER:
        names = [
            node
            for node in scene.code.walk("name", "member")
            if re.fullmatch(rf"([\w.]+\.)?{pattern}", node.text)
        ]
        names = [node for node in names if node.parent.op not in ("load", "store")]
        if names:
            changes = [swap(node, re.sub(f"{pattern}$", wider, node.text)) for node in names]
            why = "so that it orders the accesses of different blocks too"
            yield Edit(
                f"Use {changes[0].text} on @", why, names[0].start, changes, 0.6 if race.lacks else 1.5
            )


def add_fence(scene: EditContext, race: Race) -> Iterator[Edit]:
    """One block publishes a value, and tells another so through an atomic."""
    if race.reach < 2 or "read" not in (race.at.action, race.other.action):
        return
    writes, reads = sides(scene, race)
    fence = scene.words.intrinsic("threadfence")
    lines = [scene.words.say(fence)]
    flags = [call for call in scene.code.walk("call") if is_atomic(call)]
    if not (flags and writes and reads):
        return
    write, read = writes[0], reads[-1]
    flag = first(call for call in flags if call.start >= write.end) or flags[-1]
    loop = first(reversed([each for each in read.upwards("loop") if flag not in each]))
    release = (
        scene.layout.after(write, lines)
        if not write.parent.around("loop")
        else scene.layout.before(flag.statement, lines)
    )
    told = flag.statement
    acquire = (
        scene.layout.before(loop or read, lines) if told.kind == "if" else scene.layout.after(told, lines)
    )
    why = f"so that a block that sees the atomic also sees what was written to {race.array} before it"
    cost = 0.7 if race.lacks else 1.5
    yield Edit(
        f"Put {fence} after the write on @", why, write.start, release, cost + (race.lacks == "acquire")
    )
    yield Edit(f"Put {fence} before the read on @", why, read.start, acquire, cost + 0.1)
    yield Edit(
        f"Put {fence} on both sides of the atomic on @", why, flag.start, [*release, *acquire], cost + 0.2
    )


def _grid_barrier(scene: EditContext) -> tuple[str, list[Change], str]:
    """The grid barrier's call, the header that it needs, and the note for the host code."""
    if scene.python:
        return f"{scene.words.cuda}cg.this_grid().sync()", [], _FITS
    header = "#include <cooperative_groups.h>"
    top = [] if header in scene.code.text else scene.layout.top([header])
    return (
        "cooperative_groups::this_grid().sync()",
        top,
        f"Launch it with cudaLaunchCooperativeKernel. {_FITS}",
    )


def grid_barrier(scene: EditContext, race: Race) -> Iterator[Edit]:
    """Adds a grid barrier, unless the source has a `<<<...>>>`, which cannot launch such a kernel."""
    if race.reach < 2 or (scene.code.launches and not scene.python):
        return
    call, top, duty = _grid_barrier(scene)
    why = "because a block's own barrier does not wait for other blocks"
    for at, after in dict.fromkeys(gaps(scene, race)):
        if scene.code.all_reach(at) and not any(
            scene.code.by_block(b.test) for b in at.parent.upwards("if", "loop")
        ):
            beside = first(at.following())
            if after and "syncthreads" in first(beside.items).op:
                advice, changes = f"Use {call} on @", scene.layout.replace(beside, [scene.words.say(call)])
                yield Edit(advice, why, beside.start, [*top, *changes], 2, duty=duty)
            else:
                changes = (scene.layout.after if after else scene.layout.before)(at, [scene.words.say(call)])
                advice = f"Put {call} {'after' if after else 'before'} @"
                yield Edit(
                    advice,
                    why,
                    at.end - 1 if after else at.start,
                    [*top, *changes],
                    2.4 - at.start / 1e6,
                    duty=duty,
                )
    for cell in scene.cells(race.at if race.at.action == "write" else race.other, race.array):
        if scene.is_input(cell) and cell.parent.op == "=" and not scene.code.by_block(cell):
            yield from _first_block_then_the_rest(scene, cell)


def _first_block_then_the_rest(scene: EditContext, cell: Node) -> Iterator[Edit]:
    """Every block stores its result in one cell of the input, which the first block has yet to read."""
    statement, words, layout = cell.statement, scene.words, scene.layout
    branch = statement.parent.parent
    if branch.kind != "if" or branch.body.items != [statement]:
        return
    call, top, duty = _grid_barrier(scene)
    atomic, helper = words.atomic(scene.operators()[0], cell, cell.parent.right.text, scene.dtype_of(cell))
    rest = layout.when(f"{branch.test.text}{words.both}{words.block} > 0", [words.say(atomic)])
    changes = [
        layout.narrow(branch.test, f"{words.block} == 0"),
        *layout.after(branch, [words.say(call), *rest]),
    ]
    advice = f"On @, let only the first block store, and let the others use an atomic after {call}"
    why = "so that no block overwrites another block's result, or an input that has not been read yet"
    yield Edit(advice, why, cell.start, [*top, *helper, *changes], 1.9, duty=duty, guess=True)
