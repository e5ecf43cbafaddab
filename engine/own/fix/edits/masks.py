"""For a shuffle whose mask and lanes do not agree."""

from collections.abc import Iterator

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_warp_call
from ....compiler.syntax.spelling import operand, swap
from ....core.trace.hazards import Hazard
from .edit import Edit
from .scene import EditContext

_FULL = "0xffffffff"


def full_mask(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    masked = [call for call in scene.code.walk("call") if is_warp_call(call) and call.items]
    named = {call.items[0].compact for call in scene.code.on_line(hazard.at.line, "call") if call in masked}
    masks = [call.items[0] for call in masked if call.items[0].compact in named]
    masks = [value if (value := scene.code.resolved(mask)).kind == "number" else mask for mask in masks]
    if wrong := [mask for mask in masks if not mask.text.lower().startswith(_FULL)]:
        changes = [swap(mask, _FULL) for mask in wrong]
        yield Edit(
            f"Use the mask {_FULL} on @",
            "so that it names every lane that takes part",
            wrong[0].start,
            changes,
        )


def skip_absent_lanes(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """In a block that ends within a warp, the last lanes have no partner."""
    words = scene.words
    for call in scene.code.on_line(hazard.at.line, "call"):
        statement = call.statement
        if (
            "shfl_down" in call.op
            and len(call.items) > 2
            and scene.threads % 32
            and statement.kind == "simple"
        ):
            name = words.fresh("other", "partner", "theirs")
            test = f"{words.thread(call)} + {operand(call.items[2], '<')} < {words.threads}"
            use = scene.layout.lines(statement, [Change(call.start, call.end, name)])[-1]
            lines = [words.let("auto", name, call.text), *scene.layout.when(test, [use])]
            why = "because the block's last warp is not full"
            yield Edit(
                f"Use the shuffle on @ only if {test}",
                why,
                call.start,
                scene.layout.rebuild(statement, lines),
                1.2,
            )
