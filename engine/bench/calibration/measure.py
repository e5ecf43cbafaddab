"""Work out a card's constants from the times of the small benchmarks."""

from datetime import date
from typing import Any

from ...backends.gpu.device import current
from ...core.geometry import SECTOR, WARP
from .benchmarks import SmallBenchmarks

_SECTORS = 4 * WARP // SECTOR
"""In one coalesced request."""
_MANY_BLOCKS = 1 << 18
_FITS_L2 = 1 << 21
"""Cells: 8 MB."""
_INSTRUCTIONS = (
    "simple float64 divide32 divide64 divide_float32 divide_float64 root_float32 root_float64 special shuffle"
).split()


def measure_card(run: SmallBenchmarks) -> dict[str, Any]:
    """The fields of `analysis.limits.card.Card`, which explains them."""
    device = current()
    multiprocessors = device.multiprocessors
    ghz, launch = 1 / run.nanoseconds_per_turn("spin", 1_000_000), run.microseconds("nothing")
    full = {"grid": 8 * multiprocessors, "block": 256}
    warps = full["grid"] * full["block"] // WARP

    def cycles(name: str, turns: int = 2048, **settings: int) -> float:
        return ghz * run.nanoseconds_per_turn(name, turns, **settings)

    def cycles_per_warp(name: str, turns: int = 256, **settings: int) -> float:
        """How long one warp's turn keeps a full multiprocessor busy."""
        return cycles(name, turns, **full, **settings) * multiprocessors / warps

    def nanoseconds_per_request(name: str, turns: int, apart: int, cells: int) -> float:
        return run.nanoseconds_per_turn(name, turns, **full, a=apart, b=cells - 1, cells=cells) / warps

    def nanoseconds_per_block(**settings: int) -> float:
        return 1e3 * (run.microseconds("nothing", grid=_MANY_BLOCKS, **settings) - launch) / _MANY_BLOCKS

    def once(name: str, cells: int) -> float:
        grid = cells // (16 * 256)
        grid = min(grid, 16 * multiprocessors) if name == "read_once" else grid
        return run.microseconds(name, grid=grid, block=256, a=cells // 4, cells=cells) - launch

    chained = {name: cycles(f"chase_{name}", 1 << 13, a=3, b=2) for name in _INSTRUCTIONS}
    sizes = [1 << power for power in range(18, 29)]
    return {
        "name": device.name,
        "date": date.today().isoformat(),
        "multiprocessors": multiprocessors,
        "l2_bytes": device.l2_bytes,
        "ghz": ghz,
        "launch_us": launch,
        "next_launch_us": (run.microseconds("nothing", launches=5) - launch) / 4,
        "block_start_ns": nanoseconds_per_block(),
        "read_us": [(4 * cells, once("read_once", cells)) for cells in sizes],
        "copy_us": [(4 * cells, once("copy_once", cells)) for cells in sizes],
        "l2_ns": {
            "read_sector": nanoseconds_per_request("read_l2", 256, 1, _FITS_L2) / _SECTORS,
            "read_line": nanoseconds_per_request("read_l2", 64, 33, _FITS_L2) / WARP,
            "write_sector": nanoseconds_per_request("write_l2", 256, 1, _FITS_L2) / _SECTORS,
            "write_line": nanoseconds_per_request("write_l2", 64, 33, _FITS_L2) / WARP,
        },
        "atomic_ns": {
            "same_float": nanoseconds_per_request("global_float_atomics", 1, 0, 1) / WARP,
            "same_whole": nanoseconds_per_request("global_whole_atomics", 1, 0, 1) / WARP,
            "same_queue": nanoseconds_per_request("global_float_atomics", 16, 1, WARP) / _SECTORS,
            "anywhere": nanoseconds_per_request("global_float_atomics", 16, 33, _FITS_L2) / WARP,
        },
        "shared_atomic_cycles": {
            "whole": cycles_per_warp("shared_whole_atomics", a=1),
            "float": cycles_per_warp("shared_float_atomics", a=1),
            "float_same_cell": cycles_per_warp("shared_float_atomics", 4, a=0) / WARP,
        },
        "latency_cycles": {
            "memory": cycles("chase_global", a=4128, b=(1 << 26) - 1, cells=1 << 26),
            "memory_several": cycles("chase_several", 256, a=4128, cells=1 << 26),
            "l2": cycles("chase_global", 1 << 14, a=WARP, b=(1 << 19) - 1, cells=1 << 19),
            "l1": cycles("chase_global", a=WARP, b=1023),
            "shared": cycles("chase_shared"),
            "branch": cycles("chase_branch", a=1) - 2 * chained["simple"],
            # Each block takes all of a multiprocessor's shared memory, so the next must wait for it.
            "next_block": ghz
            * multiprocessors
            * nanoseconds_per_block(block=256, shared_bytes=device.shared_bytes),
            "atomic": cycles("chase_atomic", 256),
            "barrier": cycles("barriers", block=256),
        }
        | chained,
        "issue_cycles": {name: cycles_per_warp(name, a=3, b=2) / 4 for name in _INSTRUCTIONS}
        | {"barrier": cycles_per_warp("barriers")},
    }
