"""The seven limits of one launch. Each is the time that the launch would take if nothing else held it up."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.geometry import SECTOR
from ...core.text import counted
from .accesses import AccessPattern
from .counts import LaunchCounts

Limit = Literal["bandwidth", "uncoalesced", "bank-conflicts", "atomics", "instructions", "latency", "launch"]

TITLES: dict[Limit, str] = {
    "bandwidth": "Memory bandwidth",
    "uncoalesced": "Uncoalesced access",
    "bank-conflicts": "Bank conflicts",
    "atomics": "Atomics",
    "instructions": "Instructions",
    "latency": "Latency",
    "launch": "Launch cost",
}

_REREAD = 1.3
"""An array counts as read again where this many times its bytes come from memory."""


@dataclass(frozen=True)
class Bound:
    limit: Limit
    microseconds: float = 0.0
    line: int | None = None
    why: str = ""
    """The counts behind the time, in a sentence or two."""
    remedy: str = ""
    """The change to the code that would lower it. It is empty where there is none."""

    @property
    def title(self) -> str:
        return TITLES[self.limit]


def rounded(count: float) -> str:
    """A count that was scaled up from a sample, to three digits if it is large: 65,536, or 16.8 million."""
    for size, word in ((1e9, "billion"), (1e6, "million")):
        if count >= size:
            return f"{count / size:.3g} {word}"
    return f"{count:,.0f}" if count >= 10 else f"{count:.2g}"


def bytes_text(nbytes: float) -> str:
    size, unit = next(
        ((s, u) for s, u in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")) if nbytes >= s), (1, "bytes")
    )
    return f"{nbytes / size:.3g} {unit}"


def _by_line(amounts: Iterable[tuple[int, float]]) -> dict[int, float]:
    lines: dict[int, float] = defaultdict(float)
    for line, amount in amounts:
        lines[line] += amount
    return lines


def _worst(amounts: dict[AccessPattern, float]) -> AccessPattern:
    """The costliest access on the costliest line."""
    lines = _by_line((each.instruction.line, amount) for each, amount in amounts.items())
    return max(amounts, key=lambda each: (lines[each.instruction.line], amounts[each]))


def _array(accesses: AccessPattern) -> str:
    return "a local array" if accesses.memory.space == "local" else f"the array {accesses.memory.name}"


def bandwidth(counts: LaunchCounts) -> Bound:
    read, written = counts.memory_bytes(loads=True), counts.memory_bytes(loads=False)
    in_memory = counts.card.memory_us(read, written)
    in_l2 = {
        each: traffic.l2_us for each, traffic in counts.traffic.items() if each not in counts.uncoalesced
    }
    if sum(in_l2.values()) > in_memory:
        worst = _worst(in_l2)
        why = f"The array {worst.memory.name} is fetched or stored so often that the L2 cache cannot keep up."
        remedy = "Keep values that are used several times in registers or in shared memory."
        return Bound("bandwidth", sum(in_l2.values()), worst.instruction.line, why, remedy)
    if not in_memory:
        return Bound("bandwidth")
    worst = _worst({each: traffic.memory_bytes for each, traffic in counts.traffic.items()})
    why = f"It reads {bytes_text(read)} from the card's memory"
    why += f", and writes {bytes_text(written)}." if written > read / 100 else "."
    needed = sum({each.memory: each.memory.nbytes for each in counts.traffic if each.is_load}.values())
    if read <= _REREAD * needed:
        return Bound("bandwidth", in_memory, worst.instruction.line, why)
    why += f" That is {read / needed:.1f} times the size of its arrays, because the caches cannot hold them."
    remedy = "Read each value once, and keep it in a register or in shared memory until its last use."
    return Bound("bandwidth", in_memory, worst.instruction.line, why, remedy)


def uncoalesced(counts: LaunchCounts) -> Bound:
    if not counts.uncoalesced:
        return Bound("uncoalesced")
    in_l1 = {each: counts.bank_us[each] for each in counts.uncoalesced}
    in_l2 = {each: counts.traffic[each].l2_us for each in counts.uncoalesced}
    times = max(in_l1, in_l2, key=lambda each: sum(each.values()))
    worst = _worst(times)
    sectors, wanted = worst.mean(worst.sectors), worst.mean(worst.wanted_bytes)
    why = (
        f"Each time a warp {'reads' if worst.is_load else 'writes'} {_array(worst)}, it touches "
        f"{rounded(sectors)} sectors of {SECTOR} bytes, and uses only {rounded(wanted)} of those "
        f"{rounded(sectors * SECTOR)} bytes. Neighbouring threads use cells that are far apart."
    )
    remedy = "Give neighbouring threads neighbouring cells, so that a warp's cells lie in a few sectors."
    if worst.memory.space == "local":
        remedy = (
            "An array with a computed index lives in slow local memory. Keep it in shared memory instead."
        )
    return Bound("uncoalesced", sum(times.values()), worst.instruction.line, why, remedy)


def bank_conflicts(counts: LaunchCounts) -> Bound:
    if not counts.conflicting:
        return Bound("bank-conflicts")
    times = {each: counts.bank_us[each] for each in counts.conflicting}
    worst = _worst(times)
    trips = worst.mean(worst.trips)
    why = (
        f"A warp's access to {_array(worst)} takes {rounded(trips)} trips to shared memory instead of "
        f"{rounded(trips - worst.mean(worst.replays))}, because its threads want different cells of one bank."
    )
    remedy = (
        "Give neighbouring threads neighbouring shared cells: make the thread's number the last index, or "
        "make each row one cell longer. A running total is better kept in a register."
    )
    return Bound("bank-conflicts", sum(times.values()), worst.instruction.line, why, remedy)


def queued_us(counts: LaunchCounts) -> float:
    """The time of the atomics in global memory. Different arrays queue side by side."""
    arrays: dict[str, float] = defaultdict(float)
    for each, queued in counts.queues.items():
        arrays[each.memory.name] += queued.microseconds
    return max(arrays.values(), default=0.0)


def atomics(counts: LaunchCounts) -> Bound:
    shared = {
        each: us for each, us in counts.bank_us.items() if each.is_atomic and each.memory.space == "shared"
    }
    if sum(shared.values()) > queued_us(counts):
        worst = _worst(shared)
        updates = worst.total(worst.per_request(worst.request))
        why = f"{rounded(updates)} atomics update {_array(worst)}, and those on one cell must take turns."
        remedy = "Combine values in a register first, and then across the warp with shuffles."
        return Bound("atomics", sum(shared.values()), worst.instruction.line, why, remedy)
    if not counts.queues:
        return Bound("atomics")
    worst = _worst({each: queued.microseconds for each, queued in counts.queues.items()})
    queued, launch = counts.queues[worst], counts.sample.launch
    why = f"{rounded(queued.updates)} atomics update {_array(worst)}, and they must take turns."
    if queued.retries:
        why = f"Threads compete for {_array(worst)}. Each time one of them wins, all others must try again."
    remedy = "Combine a block's values first, so that one thread per block does one atomic."
    if queued.updates <= launch.blocks or queued.retries:
        remedy = "Let each thread combine many values in a loop, so that far fewer blocks do an atomic each."
    elif worst.mean(worst.sectors) > 1:
        remedy = "Collect a block's updates in registers or in shared memory, and add each total just once."
    return Bound("atomics", queued_us(counts), worst.instruction.line, why, remedy)


_COSTLY = {
    "divide": (
        "divides, or takes a remainder, which costs many instructions",
        "Avoid / and % there: use a running index, a shift or a mask, or multiply by a reciprocal.",
    ),
    "float64": (
        "computes in float64, which is slower than float32",
        "Keep constants and totals in float32, if that is precise enough.",
    ),
    "special": (
        "converts between types, or uses a function such as exp, which is slow",
        "Keep values in one type, and compute each costly function only once per value.",
    ),
    "barrier": (
        "is a block barrier",
        "Let each thread combine many values before the tree, and use shuffles within a warp.",
    ),
}
_FEWER_INSTRUCTIONS = "Let each thread combine many values in a register, so that the rest runs less often."


def instructions(counts: LaunchCounts) -> Bound:
    units = dict(counts.unit_cycles)
    plain = units.pop("shuffle", np.zeros(len(counts.issued))).copy()
    for each, us in counts.bank_us.items():
        if not (each.is_atomic or each in counts.uncoalesced or each in counts.conflicting):
            plain[each.instruction.site] += us / counts.busy_us(1)
    cycles, program = max(*units.values(), plain, key=np.sum), counts.sample.program
    lines = _by_line((each.line, cycles[each.site]) for each in program.instructions)
    site = max(range(len(cycles)), key=lambda site: (lines[program.instructions[site].line], cycles[site]))
    line = program.instructions[site].line
    total = sum(count * work.times for count, work in zip(counts.issued, counts.code.work, strict=True))
    why = f"The warps run about {rounded(total)} instructions."
    kind = counts.code.work[site].kind
    does, remedy = next((words for start, words in _COSTLY.items() if kind.startswith(start)), ("", ""))
    share = f" Line {line} takes {lines[line] / cycles.sum():.0%} of their time"
    why += f"{share}: it {does}." if does else f"{share}."
    return Bound("instructions", counts.busy_us(cycles.sum()), line, why, remedy or _FEWER_INSTRUCTIONS)


def latency(counts: LaunchCounts) -> Bound:
    chain, occupancy, card, launch = counts.chain, counts.occupancy, counts.card, counts.sample.launch
    changes = (occupancy.waves - 1) * card.latency_cycles["next_block"]
    time = card.microseconds(chain.cycles * max(occupancy.waves * chain.usual_share, 1) + changes)
    program = counts.sample.program.instructions
    lines = _by_line((program[site].line, cycles) for site, cycles in chain.by_site.items())
    line, wait = max(lines, key=lines.__getitem__), card.latency_cycles["memory"]
    filled = occupancy.resident * occupancy.warps_per_block / occupancy.room_for_warps
    if 2 * chain.memory_waits * wait >= chain.cycles:
        stops = "once" if chain.memory_waits < 1.5 else f"{rounded(chain.memory_waits)} times"
        why = (
            f"A thread stops {stops} to wait about {card.microseconds(wait):.2f} µs for memory, with "
            f"{counted(round(chain.memory_loads / chain.memory_waits), 'load')} in flight."
        )
        remedy = "Let each thread start several loads before it uses any, or load 16 bytes at a time."
    else:
        why = (
            f"A block takes {card.microseconds(chain.cycles):,.2f} µs from start to end, because each of its "
            "steps waits for the one before."
        )
        remedy = "Let each thread combine many values in a register, and share the last steps with shuffles."
    if occupancy.shared_limits:
        room = counted(occupancy.side_by_side, "block")
        why += f" Its shared memory leaves room for only {room} per multiprocessor."
        remedy = "Use less shared memory per block, so that more warps can work while others wait."
    elif filled < 0.75 and occupancy.waves == 1:
        full = f"only {filled:.0%}" if filled >= 0.01 else "less than 1%"
        why += (
            f" With {counted(launch.blocks, 'block')} of {counted(launch.threads, 'thread')}, the card is "
            f"{full} full, so few other warps can work meanwhile."
        )
        remedy = "Share the work among more threads, so that other warps can work while one waits."
    return Bound("latency", time, line, why, remedy)


def block_starts_us(counts: LaunchCounts) -> float:
    return counts.sample.launch.blocks * counts.card.block_start_ns / 1e3


def launch_cost(counts: LaunchCounts, fixed_us: float) -> Bound:
    starts = block_starts_us(counts)
    if starts <= fixed_us:
        return Bound(
            "launch",
            fixed_us + starts,
            None,
            f"Starting a kernel takes {fixed_us:.1f} µs, however little it does.",
        )
    why = (
        f"The card starts {rounded(counts.sample.launch.blocks)} blocks one after another, "
        f"{counts.card.block_start_ns:.1f} ns apart."
    )
    remedy = "Use fewer blocks, and let each thread combine many values in a loop."
    return Bound("launch", fixed_us + starts, None, why, remedy)
