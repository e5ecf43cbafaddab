"""The words for work that nothing puts in order."""

from dataclasses import dataclass

from ....analysis.findings.finding import Finding
from ....analysis.words import capitalised
from ....core.trace.journal import HostCall
from ..calls import host_finding
from .clocks import LEGACY
from .pending import QueuedAccess


@dataclass(frozen=True)
class CallNames:
    """How the program's language writes the calls that advice mentions."""

    wait_for_device: str = "cudaDeviceSynchronize()"
    wait_for_event: str = "cudaEventSynchronize"
    stream_waits: str = "cudaStreamWaitEvent"


def _who(footprint: QueuedAccess, file: str) -> str:
    call, noun = footprint.by.call, "call" if footprint.by.launch is None else "launch"
    return f"the {noun} of {call.name} on {call.place(file)}"


def stream_race(earlier: QueuedAccess, later: QueuedAccess, spelling: CallNames) -> Finding:
    call, streams = later.by.call, (earlier.by.stream, later.by.stream)
    what = (
        f"{capitalised(_who(earlier, call.file))} {earlier.action} {earlier.area.name} in {streams[0].name}, "
        f"and {_who(later, call.file)} {later.action} the same bytes in {streams[1].name}. Nothing makes one "
        "wait for the other, so on a GPU either can come first. Here they ran in the order of the calls."
    )
    if LEGACY in streams:
        what += " A non-blocking stream does not take turns with the default stream."
    if earlier.by.launch is None and streams[0] is LEGACY:
        what += f" {earlier.by.call.name} can return before the device has done its part."
    advice = (
        "Put both in one stream. Or record an event after the first, and make the second stream wait for it "
        f"with {spelling.stream_waits}."
    )
    launch = earlier.by.launch if later.by.launch is None else later.by.launch
    headline, host = "Two streams race for the same memory", (earlier.by.call, call)
    return Finding("race-global", call.line, headline, what, advice, launch, file=call.file, host=host)


def host_runs_ahead(
    call: HostCall | None, writes: bool, footprint: QueuedAccess, spelling: CallNames
) -> Finding:
    """`call` is the place of the host's access. None if it is only known that the bytes have changed."""
    queued = footprint.by.call
    file = (call or queued).file
    who = capitalised(call.place(file)) if call else "The host"
    if not footprint.changes:
        outcome = "the device may find the new values. Here it found the old ones"
    elif writes:
        outcome = "the device may write after it. Here the device wrote first"
    else:
        outcome = "may find the old values. Here it found the new ones"
    what = (
        f"{who} {'changes' if writes else 'reads'} bytes of {footprint.area.name} that {queued.name} "
        f"{'writes' if footprint.changes else 'reads'}, and nothing has waited for that since "
        f"{queued.place(file)} queued it in {footprint.by.stream.name}. On a GPU the host runs ahead, and "
        f"{outcome}."
    )
    advice = f"Wait for that stream in between, or call {spelling.wait_for_device}."
    headline = "The host does not wait for the device"
    return host_finding("host-call", call or queued, headline, what, advice, (queued,))


def order_unknown(call: HostCall | None, footprint: QueuedAccess) -> str:
    """Why a use of memory that queued work also uses is neither a finding nor known to be safe."""
    file = (call or footprint.by.call).file
    return (
        f"It could not be checked that {_who(footprint, file)} has finished with {footprint.area.name} "
        f"before {call.place(file) if call else 'the host'} uses it. {footprint.unseen_wait}"
    )


def time_not_ready(call: HostCall, spelling: CallNames) -> Finding:
    what = (
        f"{capitalised(call.place(call.file))} asks for the time between two events, and nothing has waited "
        "for the work before them. Asking does not wait: on a GPU that is still busy, it fails with "
        "cudaErrorNotReady and gives no time. It failed here too."
    )
    advice = f"First call {spelling.wait_for_event} on the later event."
    return host_finding("host-call", call, "A time is asked for before its event has happened", what, advice)
