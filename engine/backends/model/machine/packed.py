"""Tags of registers that hold several values, such as two halves, four bytes, or a value and its index.

Tags have an entry a lane. Those of a packed register have a row for each equal piece of it, the lowest first.
"""

from collections.abc import Callable, Sequence

import numpy as np

from .graph import FIRST_LEAF, NOTHING, Graph

Route = Sequence[tuple[int, int] | None]
"""For each byte of a result: the operand and the byte that it comes from, if any."""


def in_pieces(tags: np.ndarray, count: int) -> np.ndarray:
    rows = np.atleast_2d(tags)
    return rows if len(rows) == count else np.repeat(rows, count // len(rows), axis=0)


def aligned(*tags: np.ndarray) -> Sequence[np.ndarray]:
    """The tags, split into equally many pieces so that they broadcast together."""
    count = max(len(each) if each.ndim == 2 else 0 for each in tags)
    return [in_pieces(each, count) if each.ndim == 2 else each for each in tags] if count else tags


def whole(tags: np.ndarray) -> np.ndarray:
    """For a register that is used as one value: the tag of its first piece that is no constant."""
    if tags.ndim < 2:
        return tags
    first = tags.max(axis=0)
    for row in tags[::-1]:
        first = np.where(row >= FIRST_LEAF, row, first)
    return first


def fewest(tags: np.ndarray, blank: int = NOTHING) -> np.ndarray:
    """The fewest rows that keep different values apart. A `blank` piece belongs to its neighbour."""
    rows = np.atleast_2d(tags)
    while len(rows) > 1:
        low, high = rows[::2], rows[1::2]
        if ((low != high) & (low != blank) & (high != blank)).any():
            break
        rows = np.maximum(low, high)
    return rows


def are_halves(graph: Graph, rows: np.ndarray, size: int) -> bool:
    """A 64-bit value is shuffled in halves, and is one value still."""
    origins = [graph.before_shuffles(tag) for tag in rows[:, np.argmax(rows[0] != rows[1])].tolist()]
    return size == 8 and (len(set(origins)) == 1 or max(origins) < FIRST_LEAF <= rows.max())


def routed(route: Route, operands: Sequence[np.ndarray], sizes: Sequence[int]) -> np.ndarray:
    """The tags of a result whose bytes are those of its operands, moved."""
    rows = [np.atleast_2d(tags) for tags in operands]
    pieces = [way and (way[0], way[1] * len(rows[way[0]]) // sizes[way[0]]) for way in route]
    while len(pieces) > 1 and pieces[::2] == pieces[1::2]:
        pieces = pieces[::2]
    picked = [rows[piece[0]][piece[1]] if piece else np.array([NOTHING]) for piece in pieces]
    return picked[0] if len(picked) == 1 else np.stack(np.broadcast_arrays(*picked))


def resized(tags: np.ndarray, size: int, wanted: int) -> np.ndarray:
    """The tags of the low `wanted` bytes of a register of `size`."""
    if tags.ndim < 2 or size == wanted:
        return tags
    return routed([(0, byte) if byte < size else None for byte in range(wanted)], [tags], [size])


def route_of(move: Callable[..., np.ndarray], dtypes: Sequence[np.dtype]) -> Route:
    """Find what an instruction does to its operands' bytes by trying it on each."""

    def result(lit: tuple[int, int] | None) -> bytes:
        operands = [
            np.array([0xFF * (lit == (index, byte)) for byte in range(dtype.itemsize)], np.uint8).view(dtype)
            for index, dtype in enumerate(dtypes)
        ]
        return move(*operands).tobytes()

    dark = result(None)
    lit = {(i, byte): result((i, byte)) for i, dtype in enumerate(dtypes) for byte in range(dtype.itemsize)}
    return [next((way for way in lit if lit[way][byte] != dark[byte]), None) for byte in range(len(dark))]


def joined(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For `a | b`, which is how pieces that were shifted into place are packed."""
    a, b = aligned(*sorted((a, b), key=np.ndim))
    return np.where(b == NOTHING, a, b) if a.ndim < 2 == b.ndim else np.maximum(a, b)
