"""What a step does, and its short name."""

from ...operations import Operation
from ...story import Action
from .observed import Observed

_KEEPS = {"max": "keep larger", "min": "keep smaller", "keep": "keep one"}
_OPERATIONS = {"keep": "keep one", "reciprocal": "divide", "other": "compute"}
_ACTIONS = {
    Action.COUNT: "count",
    Action.CLEAR: "clear",
    Action.CARRY: "add the carry",
    Action.SWAP_AND_ADD: "swap and add",
}


def action_of(seen: Observed) -> Action:
    kind, operation, members = seen.draft.kind, seen.operation, seen.members
    if seen.choosers and operation == "add" and (seen.increment or seen.draft.group):
        return Action.COUNT
    if kind == "atomic":
        return Action.COMPUTE
    if seen.clears or seen.carries or seen.swaps:
        return Action.CLEAR if seen.clears else Action.CARRY if seen.carries else Action.SWAP_AND_ADD
    several = any(len(write.reads) + write.undrawn > 1 for write in seen.draft.writes)
    if operation in ("copy", "convert") or (kind == "store" and members):
        return Action.MOVE
    if kind == "load" and not (seen.gathers if members else several or seen.draft.group):
        return Action.MOVE
    if seen.leads:
        return Action.COMPUTE
    plain = operation == "add" or (operation == "keep" and members and not members[0][1:])
    if (members and (not plain or kind == "load")) or (operation == "other" and seen.accumulates):
        return Action.MERGE
    if operation == "other" and kind in ("load", "store") and not seen.draft.group:
        return Action.MOVE
    return Action.COMPUTE


def stages_of(seen: Observed) -> tuple[Operation, ...]:
    """The operations of a step that computes."""
    if seen.operation == "multiply-add" and not seen.leads:
        return "multiply", "add"
    if seen.operation == "other" and seen.draft.group and seen.named_stages[1:] and not seen.leads:
        return tuple(seen.stages)
    return (seen.leads or seen.operation,)


def name_of(seen: Observed, action: Action) -> str:
    kind = seen.draft.kind
    if action in _ACTIONS:
        return _ACTIONS[action]
    if action is Action.MOVE:
        return "copy" if kind == "combine" else kind
    if action is Action.MERGE:
        return "merge" if seen.members and kind != "load" else "accumulate"
    if kind == "atomic":
        return "atomic" if seen.operation == "other" else f"atomic {seen.operation}"
    if seen.leads and seen.members[0][1:]:
        return _KEEPS[seen.leads]
    return ", ".join(_OPERATIONS.get(stage, stage) for stage in stages_of(seen))
