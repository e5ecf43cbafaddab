"""The modelled device: all that a front end asks of the core. Work is done as soon as it is queued."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ...analysis.findings.finding import Finding
from ...backends.model import MAX_THREADS
from ...backends.model.machine.stops import Aborted, OutOfTime
from ...backends.model.persistent.heap import Allocation, View
from ...backends.model.persistent.launch import Ran
from ...backends.model.persistent.session import LaunchWork
from ...core.errors import LabError
from ...core.geometry import Geometry
from ...core.ptx.kernel import Kernel
from ...core.ptx.markers import NOT_CHECKED
from ...core.ptx.parser import parse
from ...core.trace.hazards import OutOfBounds
from ...core.trace.journal import HostCall
from . import card
from .calls import CallFailed
from .device_transfers import DeviceTransfers
from .launch_progress import LaunchProgress
from .ordering.clocks import LEGACY, Stream
from .ordering.launch_footprints import spans_of, widest_fence
from .ordering.pending import QueuedAccess

_CRASHES = {"wild": "cudaErrorIllegalAddress", "misaligned": "cudaErrorMisalignedAddress"}
_FAR = {"shared": card.MOST_SHARED_BYTES, "global": 1 << 29}
"""An overrun by fewer bytes may land in memory that is there, so the program goes on."""


def _outside(hazard: OutOfBounds) -> str:
    offset = hazard.cell * hazard.cell_bytes
    return "wild" if max(-offset, offset - hazard.array_bytes) > _FAR[hazard.space] else hazard.outside


@dataclass(frozen=True)
class Loaded:
    """A kernel of the program."""

    kernel: Kernel
    """Its PTX must call the file of `kernel.source` by the name in `SOURCE_NAMES`."""
    file: str
    """The real name of the kernel's source file."""
    module: Hashable = None
    """Kernels with the same share their `__device__` and `__constant__` variables. None: with no other."""
    most_shared_bytes: int | None = None
    """Of dynamic shared memory, where the program has asked for more than the default."""


class Device(DeviceTransfers):
    failed_assertions = b""
    """CUDA's own lines about them, for a front end to write to the program's standard error."""

    @contextmanager
    def for_another_program(self) -> Iterator["Device"]:
        """A device with memory of its own, whose launches are numbered on from this one's."""
        other = Device(self._journal, self._wishes)
        other._launcher.count = self._launcher.count
        try:
            yield other
        finally:
            self._launcher.count = other._launcher.count

    def launch(
        self,
        call: HostCall,
        loaded: Loaded,
        geometry: Geometry,
        parameters: Sequence[bytes],
        arrays: Mapping[str, View],
        stream: Stream = LEGACY,
    ) -> bytes:
        """Gives what the kernel prints. If it crashes, the next call fails, and not this one.

        `parameters` are those of the PTX entry. `arrays` are the arguments that are arrays or pointers, in
        order, by the kernel's names for them: they give the report its names and its types.
        """
        self.raise_if_crashed()
        kernel = loaded.kernel
        program = parse(kernel.ptx, kernel.entry)
        if refusal := card.refusal(geometry, program, loaded.most_shared_bytes):
            self.fail(replace(call, name=f"The launch of {kernel.name}"), *refusal)
        if (threads := geometry.blocks * geometry.threads) > MAX_THREADS:
            self.lack(call, f"a launch of {threads:,} threads (its limit is {MAX_THREADS:,})")
        module = kernel if loaded.module is None else loaded.module
        progress = LaunchProgress(
            f"Launch {self._launcher.count}, {kernel.name}", self._wishes, self._heap.used
        )
        work = LaunchWork(
            self._heap,
            kernel,
            geometry,
            parameters,
            arrays,
            lambda v: self.symbol(module, v),
            self._name_of,
            self._wishes.seconds,
            progress,
        )
        try:
            with progress:
                ran = self._launcher.run(call, loaded.file, work)
        except Exception as error:  # it must not pass for the program's own
            if os.environ.get("REDUCTION_LAB_DEBUG") and not isinstance(error, LabError):
                raise
            self._stop(
                f"The launch on {call.place()} could not be modelled ({type(error).__name__}: {error})."
            )
        launch = replace(
            self._begin(call, stream), launch=self._launcher.count - 1, fence=widest_fence(program)
        )
        self._occupy(
            [
                QueuedAccess(launch, self._area(use.allocation), action, spans, use.name)
                for use in ran.uses
                for action, spans in spans_of(use)
            ]
        )
        if kernel.checking_failed:
            self.unchecked(f"{kernel.name} could not be checked in full. {NOT_CHECKED}")
        self._after(call, loaded, ran)
        return ran.printed

    def note_crowding(self, call: HostCall, blocks: int, per_multiprocessor: int) -> None:
        """Notes a cooperative grid that is too large for the modelled card. A real card may have room."""
        if per_multiprocessor and (needed := -(-blocks // per_multiprocessor)) > card.MULTIPROCESSORS:
            self.note(
                call,
                f"All {blocks:,} blocks of {call.name} must run at once. "
                f"A card with fewer than {needed:,} multiprocessors refuses that launch.",
            )

    def _name_of(self, allocation: Allocation) -> str:
        history = self._histories[allocation]
        return history.name or f"memory_of_line_{history.made.line}"

    def _after(self, call: HostCall, loaded: Loaded, ran: Ran) -> None:
        for hazard in ran.hazards:
            if isinstance(hazard, OutOfBounds) and (outside := _outside(hazard)) in _CRASHES:
                why = f"The kernel crashed on line {hazard.at.line}, at a {outside} address."
                self._crash = CallFailed(_CRASHES[outside], why)
        if isinstance(stop := ran.stop, Aborted):
            error = "cudaErrorAssert" if stop.asserted else "cudaErrorLaunchFailure"
            self._crash, self.failed_assertions = CallFailed(error, str(stop)), stop.printed
            here = call.place(loaded.file)
            what = f"{stop} The launch on {here} ends there, and later calls fail with {error}."
            number = self._launcher.count - 1
            self._journal.add(
                Finding(
                    "host-call",
                    stop.line,
                    "The kernel aborts",
                    what,
                    "",
                    number,
                    file=loaded.file,
                    host=(call,),
                )
            )
        elif stop:
            more = " --seconds allows more time." if isinstance(stop, OutOfTime) else ""
            self._stop(f"The launch on {call.place()} did not finish. {stop}{more}")
        elif ran.unchecked:
            self._stop(f"The launch on {call.place()} could not be checked to its end. {ran.unchecked}")
