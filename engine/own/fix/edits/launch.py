"""For a kernel that is launched with too little: shared memory, blocks, or arrays for its passes.

Each edit corrects the launch in the source, where there is one, and the settings too.
"""

import math
from collections.abc import Iterator

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_atomic, is_barrier
from ....compiler.syntax.spelling import operand, swap
from ....compiler.syntax.tree import Node, first
from ....core.number_types import NAMED
from ....core.trace.hazards import DroppedInput, Hazard, OutOfBounds, Race
from .edit import Edit
from .scene import EditContext


def _bytes_as_written(scene: EditContext, block: Node, size: int, dtype: str) -> str:
    cell = NAMED[dtype].size
    each, rest = divmod(size, scene.threads * cell)
    is_dim3 = scene.code.declaration(block).type.text == "dim3"
    if rest or len(scene.symptoms.block) > 1 or scene.code.resolved(block).op in ("tuple", "dim3"):
        return str(size)
    threads = f"{block.text}.x" if is_dim3 else operand(block)
    per_cell = f"{threads} * {cell if scene.python else f'sizeof({NAMED[dtype].cpp})'}"
    return f"{each} * {per_cell}" if each > 1 else per_cell


def shared_bytes(scene: EditContext, size: int, dtype: str) -> list[Change]:
    """Numba takes the stream before the bytes, and C++ after. A size in the stream's place is moved."""
    changes = []
    for launch in (launch for launch in scene.code.launches if len(launch.right.items) > 1):
        _, block, *rest = launch.right.items
        written = _bytes_as_written(scene, block, size, dtype)
        stream, given = (rest[:1], rest[1:]) if scene.python else (rest[1:], rest[:1])
        kept = [s.text for s in stream if scene.code.resolved(s).kind not in ("number", "binary")]
        if given and (kept or [s.text for s in stream] in ([], ["0"])):
            value = scene.code.resolved(given[0])
            changes.append(
                swap(value if value.kind == "binary" and block.text in value.text else given[0], written)
            )
        else:
            sizes = [*(kept or ["0"]), written] if scene.python else [written, *kept]
            changes.append(
                Change(block.end, launch.right.items[-1].end, "".join(f", {each}" for each in sizes))
            )
    return changes


def _fills(scene: EditContext, hazard: OutOfBounds) -> list[Node]:
    """The stores outside the array with which the block first fills its cells, as opposed to overruns."""
    writes = [each.at for each in scene.fault_of(hazard) if each.at.action in ("write", "atomic")]
    cells = [cell for access in writes for cell in scene.cells(access, hazard.array)]
    return [
        cell
        for cell in cells
        if cell.parent.op == "=" and not scene.code.by_block(cell.right) and not _in_tree(scene, cell)
    ]


def _in_tree(scene: EditContext, cell: Node) -> bool:
    again = any(other.left.compact == cell.left.compact for other in scene.code.cells(cell.parent.right))
    return again or any(
        scene.code.runs(loop, is_barrier) and cell.right.names() & loop.test.names()
        for loop in cell.upwards("loop")
    )


def more_shared_memory(scene: EditContext, hazard: OutOfBounds) -> Iterator[Edit]:
    if hazard.space != "shared" or hazard.cell < 0:
        return
    fills = _fills(scene, hazard)
    dynamic = hazard.outside == "dynamic"
    if not fills and not (dynamic and hazard.array_bytes == 0):
        return
    why = f"so that {hazard.array} has room for every cell that the block fills"
    if dynamic:
        size, launch = scene.symptoms.shared_needed, first(scene.code.launches)
        changes = shared_bytes(scene, size, scene.dtype_of(fills[0]) if fills else scene.dtype)
        advice = f"Launch it with {size:,} bytes of shared memory" + (" on @" if changes else "")
        yield Edit(advice, why, launch.start, changes, 0.8, {"shared_bytes": size})
    elif len((declared := scene.array(fills[0])).items) == 1:
        cells = hazard.array_bytes // hazard.cell_bytes
        size_node = scene.code.resolved(declared.items[0])
        for wanted in [
            each for each in (math.ceil(scene.threads / 32), scene.threads, 2 * scene.threads) if each > cells
        ][:2]:
            changes = [swap(size_node if size_node.kind == "number" else declared.items[0], str(wanted))]
            yield Edit(
                f"Give {hazard.array} {wanted:,} cells on @",
                why,
                changes[0].start,
                changes,
                0.9 + wanted / 1e4,
            )


def more_blocks(scene: EditContext, hazard: DroppedInput) -> Iterator[Edit]:
    """Adds blocks if the last inputs have no thread. A kernel that strides the grid needs no more."""
    code, symptoms = scene.code, scene.symptoms
    strides = any("gridDim" in n.text or n.op == "gridsize" for n in code.walk("member", "call"))
    blocks, covered = symptoms.grid[0], hazard.cell
    tail = (
        hazard.fate == "never-read"
        and covered + hazard.count == scene.n
        and covered >= blocks * scene.threads
    )
    if strides or not tail or "grid" in symptoms.assumed or len(symptoms.grid) > 1:
        return
    wanted, changes = math.ceil(scene.n / (covered // blocks)), []
    for launch in code.launches:
        grid = code.resolved(first(launch.right.items))
        grid = grid.items[0] if grid.kind == "call" and grid.op in ("int", "dim3") and grid.items else grid
        if grid.op in ("/", "//"):
            total, each = operand(grid.left, "<"), operand(grid.right)
            changes.append(swap(grid, f"({total} + {each} - 1) {scene.words.over} {each}"))
        elif grid.kind == "number" and not symptoms.swept:
            changes.append(swap(grid, str(wanted)))
    if changes or not symptoms.swept:
        rounds = any("-" in change.text for change in changes)
        advice = (
            "Round the number of blocks up on @"
            if rounds
            else f"Launch {wanted:,} blocks" + (" on @" if changes else "")
        )
        at, settings = changes[0].start if changes else 0, {} if symptoms.swept else {"grid": wanted}
        yield Edit(advice, "so that the last inputs have threads too", at, changes, 0.9, settings)


def right_start(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """An atomic max or min takes in whatever its cell held before the launch."""
    code, operator = scene.code, scene.symptoms.operator
    joined = {name for call in code.walk("call") if is_atomic(call) for name in call.names()}
    for name in (name for name in scene.outputs if name in joined and operator in ("max", "min")):
        value, imports = scene.words.identity(operator or "", scene.symptoms.dtypes[name])
        zeros = [
            call
            for made in made_for(scene, name)
            for call in made.walk("call")
            if call.op == "zeros" and call.items
        ]
        changes = [swap(call.left, f"{call.left.left.text}.full") for call in zeros]
        changes += [Change(call.items[0].end, call.items[0].end, f", {value}") for call in zeros]
        advice = f"Set {name} to {value} before the launch" + (", on @" if zeros else "")
        duty = "" if zeros else f"{name} must hold {value} before each launch."
        settings = {"args": {name: "-inf" if operator == "max" else "inf"}}
        changes += imports if zeros else []
        why = f"because its starting value takes part in the {operator}"
        yield Edit(advice, why, first(zeros).start, changes, 1.2, settings, duty, guess=True)


def made_for(scene: EditContext, parameter: str) -> list[Node]:
    """The host's expressions that make the array which it passes for a parameter."""
    code = scene.code
    passed = (pair for launch in code.launches for pair in zip(code.kernel.items, launch.items, strict=False))
    made = [value for own, given in passed if own.left.text == parameter for value in code.values(given)]
    return [*made, *(code.resolved(each.items[0]) for each in made if each.op == "to_device" and each.items)]


def separate_passes(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """A later pass writes its results into the array that it is reading."""
    if not (isinstance(hazard, Race) and hazard.at.launch and scene.symptoms.passes == "inplace"):
        return
    changes, duty = [], "Each pass must write to a different array from the one that it reads."
    for launch in scene.code.launches if scene.python else []:
        for argument in launch.items:
            view = scene.code.resolved(argument)
            if view.right.op == "slice" and view.left.text in {each.text for each in launch.items}:
                length = view.right.items[-1].text
                changes.append(
                    swap(view, f"{scene.words.cuda}device_array({length}, {view.left.text}.dtype)")
                )
    advice = "Give each pass its own output array" + (" on @" if changes else "")
    why = "so that no block overwrites a value that another block has not read yet"
    at = changes[0].start if changes else 0
    yield Edit(advice, why, at, changes, 0.8, {"passes": "separate"}, "" if changes else duty)
