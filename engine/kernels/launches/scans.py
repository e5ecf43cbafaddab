"""Scan each block, scan the blocks' totals in the same way, and add those back."""

from ...core.plan import Buffer
from ..passes import Launcher, Passes, pieces


def scan(values_per_thread: int, adding: str, carry: int) -> Launcher:
    """In the kernel `adding`, block b adds the scanned total b + `carry`."""

    def scan_all(passes: Passes, values: Buffer) -> Buffer:
        span = values_per_thread * passes.block
        grid, outermost = pieces(values.size, span), values.role == "input"
        scanned = passes.array("scanned", values.size, answer=outermost and grid == 1)
        totals = passes.array("totals", grid)
        depth = values_per_thread * (span.bit_length() - 1)  # with two, the tree is climbed and descended
        results = scanned if grid == 1 else totals
        passes.launch(grid, values, scanned, totals, cells=span, depth=depth, results=results)
        if grid == 1:
            return scanned
        carries = scan_all(passes, totals)
        result = passes.array("carries", values.size, answer=outermost)
        passes.launch(grid, scanned, carries, result, function=adding, depth=1, carry=carry)
        return result

    return scan_all
