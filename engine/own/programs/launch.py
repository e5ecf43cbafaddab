"""One launch as the rest of the project knows runs: as a trace, with findings that name host lines too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...analysis.findings.finding import Finding
from ...analysis.words import capitalised
from ...backends.model.machine.events import EventLog
from ...backends.model.persistent.launch import Ran
from ...core.geometry import show, trimmed
from ...core.problems.reference import Reference
from ...core.text import counted
from ...core.trace.answer import Output
from ...core.trace.data import HEAD, Origin, Pass, Shown, Trace
from ...core.trace.hazards import Hazard, OutOfBounds
from ...core.trace.journal import HostCall, Recognised
from .histories import Histories


@dataclass(frozen=True, eq=False)
class ProgramLaunch:
    number: int
    call: HostCall
    file: str
    """The file that has the kernel's source."""
    ran: Ran
    histories: Histories

    def _trace(self, hazards: Sequence[Hazard]) -> Trace:
        """The launch as a trace that has no events yet."""
        ran, kernel, size = self.ran, self.ran.work.kernel, self.ran.work.geometry
        data = max(ran.inputs, key=lambda each: each.reads, default=None)
        result = min((each for each in ran.arguments if each.writes), key=lambda e: e.writes, default=None)
        values = data.values(data.use.before) if data else np.zeros(0, np.float32)
        left = (
            result.values(result.use.region.data)[result.of(result.use.written)][:HEAD]
            if result
            else values[:0]
        )
        count = result.writes if result else 0
        in_source = self.call.file == self.file and self.call.line <= kernel.source.count("\n") + 1
        line = self.call.line if in_source else 0
        return Trace(
            title=f"{Path(self.file).name}, launch {self.number}: {kernel.name}"[:300],
            settings={
                "n": show(values.shape) if values.ndim == 2 else values.size,
                "grid": show(trimmed(size.grid)),
                "block": show(trimmed(size.block)),
            },
            origin=Origin("model"),
            op=None,
            dtype=values.dtype.name,
            n=values.size,
            inputs=values.flat[:HEAD],
            passes=(Pass(size.grid, size.block, size.shared_bytes, count, left, line),),
            result=left.tolist()[0] if count == 1 else tuple(left.tolist()) if 0 < count <= HEAD else None,
            reference=Reference(None, 0.0),
            depth=0,
            shown=Shown(),
            language=kernel.language,
            source=kernel.source,
            ptx=kernel.ptx,
            struct_arrays=kernel.facts.struct_arrays,
            arrays=(),
            events=EventLog().events(),
            hazards=tuple(hazards),
            checked="incomplete" if ran.stop else "all",
            unfinished=str(ran.stop or ""),
            shared_needed=ran.shared_needed,
            outputs=(Output(result.name, left),) if result and count <= HEAD else (),
            input_name=data.name if data else "",
        )

    def picture(self, hazards: Sequence[Hazard], recognised: Recognised) -> Trace:
        """A trace with the events of one block: that of the first fault, or the first read of garbage."""
        from ...analysis.findings.rank import where_to_look

        trace = self._trace([*hazards, *(each.hazard for each in self.ran.garbage)])
        shown = where_to_look(trace)
        arrays, events = self.ran.events(shown.block)
        return replace(
            trace, hazards=tuple(hazards), op=recognised.problem, shown=shown, arrays=arrays, events=events
        )

    def faults(self, hazards: Sequence[Hazard]) -> Iterator[Finding]:
        from ...analysis.report import Report  # a sound program needs no analysis, and starts sooner without

        for finding in Report(self._trace(hazards)).findings:
            hazard = finding.hazard
            lines = {*finding.other_lines, *([hazard.at.line] if hazard else [])} - {finding.line}
            fault = replace(
                finding,
                launch=self.number,
                other_lines=tuple(sorted(lines)),
                file=self.file,
                host=(self.call,),
            )
            yield self._with_its_memory(fault, hazard) if isinstance(hazard, OutOfBounds) else fault

    def _with_its_memory(self, fault: Finding, hazard: OutOfBounds) -> Finding:
        """What the host did that bears on an access outside an array."""
        work, here = self.ran.work, self.call.place(self.file)
        if hazard.outside == "dynamic":
            given = counted(work.geometry.shared_bytes, "byte") if work.geometry.shared_bytes else "no size"
            return replace(fault, what=f"{fault.what} The launch on {here} gives {given} for it.")
        if hazard.outside == "wild":
            lost = [name for name, view in work.arrays.items() if not work.heap.near(view.address)]
            if lost:
                what = f"{fault.what} What {here} passes as {' and '.join(lost)} is not in device memory."
                return replace(
                    fault, what=what, advice="Allocate the array on the device, and pass that pointer."
                )
        use = next((use for use in self.ran.uses if use.name == hazard.array), None)
        if hazard.space == "shared" or use is None or not (history := self.histories.get(use.allocation)):
            return fault
        if history.freed:
            what = (
                f"Line {fault.line} uses {use.name}, which {history.freed.place(self.file)} freed before the "
                f"launch on {here}. A GPU may stop with an illegal address, or use another array's memory."
            )
            headline, advice = "Memory is used after it is freed", "Free it after its last use."
            return replace(
                fault, headline=headline, what=what, advice=advice, host=(history.freed, self.call)
            )
        room = capitalised(history.allotted(use.allocation.nbytes, self.file))
        if len(use.bounds) < use.allocation.nbytes:
            room += f" The launch on {here} is given only a slice of them."
        advice = fault.advice
        if any(view.shape is None for view in use.views.values()):
            advice += " Or allocate more: that size counts bytes, not values."
        return replace(fault, what=f"{fault.what} {room}", advice=advice, host=(history.made, self.call))
