"""What the reader has chosen in a lesson, the controls for it, and the runs that it asks for."""

from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.backends.model.schedule import SCHEDULES
from reduction_lab.engine.core.data.patterns import PATTERNS
from reduction_lab.engine.teaching import lessons
from reduction_lab.engine.teaching.lessons import Case, Lesson, Variant
from reduction_lab.engine.teaching.lessons.running import beside
from reduction_lab.engine.teaching.lessons.words import ON_GPU, SCHEDULE_TITLES, fault_label

from ..explore.settings import MOST_SEED
from ..jobs import compute
from ..link import Link, control

SCHEDULE_HELP = (
    "The order in which the CPU model runs the threads. A correct kernel works in every order.\n"
    + "".join(f"\n- **{SCHEDULE_TITLES[name]}:** {meaning}" for name, meaning in SCHEDULES.items())
)


@dataclass(frozen=True)
class LessonSettings:
    link: Link
    lesson: Lesson
    has_gpu: bool

    @classmethod
    def of(cls, link: Link, lesson: Lesson) -> "LessonSettings":
        """Starts each setting from the URL, or else from the lesson."""
        settings = cls(link, lesson, isinstance(gpu.find_device(), gpu.Device))
        sizes = lesson.sizes
        link.choice("stage", ("predict", "reveal"), "predict")
        link.choice("fault", [v.name for v in lesson.faults], lesson.faults[0].name)
        link.choice("fix", [v.name for v in lesson.fixes], lesson.fixes[0].name)
        if not sizes.one_block:
            link.number("n", 2, sizes.most, sizes.n)
        link.choice("block", sizes.blocks, sizes.block)
        link.choice("data", lesson.data, lesson.data[0])
        link.choice("schedule", settings.schedules, settings.own_schedule)
        link.number("seed", 0, MOST_SEED, 0)
        link.publish()
        return settings

    def __getitem__(self, name: str) -> Any:
        return st.session_state[self.link.key(name)]

    @property
    def revealed(self) -> bool:
        return self["stage"] == "reveal"

    @property
    def schedules(self) -> tuple[str, ...]:
        return (ON_GPU, *SCHEDULES) if self.has_gpu else tuple(SCHEDULES)

    @property
    def own_schedule(self) -> str:
        return ON_GPU if self.has_gpu else self.lesson.schedule

    @property
    def titles(self) -> tuple[str, str]:
        return self.case("fault").title, self.case("fix").title

    def problem(self, side: str) -> dict[str, Any]:
        """The arguments that say what to run, on the side of the "fault" or of the "fix"."""
        n = self["block" if self.lesson.sizes.one_block else "n"]
        return {
            "name": self.lesson.name,
            "variant": self[side],
            "n": n,
            "block": self["block"],
            "data": self["data"],
        }

    def case(self, side: str) -> Case:
        return Case.of(**self.problem(side))

    @property
    def order(self) -> dict[str, Any]:
        """The arguments that say in which order its threads run."""
        seeded = {"seed": self["seed"]} if self["schedule"] == "random" else {}
        return seeded | ({} if self["schedule"] == self.own_schedule else {"schedule": self["schedule"]})

    @property
    def asked(self) -> str:
        """Names the run that a prediction is about."""
        return repr(self.problem("fault") | self.order)

    def controls(self) -> DeltaGenerator:
        """Draws the controls, and returns their row."""
        lesson, key = self.lesson, self.link.key
        row = st.container(horizontal=True, vertical_alignment="bottom", key="controls")
        with row:
            self._variants(fault_label(lesson), "fault", lesson.faults)
            self._variants("Fix", "fix", lesson.fixes)
            if not lesson.sizes.one_block:
                limits = f"From 2 to {lesson.sizes.most:,}."
                st.number_input(
                    "Array size (n)", 2, lesson.sizes.most, **control(key("n")), help=limits, width=118
                )
            st.selectbox("Block size", lesson.sizes.blocks, **control(key("block")), width=100)
            patterns = "".join(f"- **{name}:** {PATTERNS[name]}\n" for name in lesson.data)
            st.selectbox("Data", lesson.data, **control(key("data")), help=patterns, width=120)
            st.selectbox(
                "Schedule",
                self.schedules,
                format_func=SCHEDULE_TITLES.__getitem__,
                **control(key("schedule")),
                help=SCHEDULE_HELP,
                width=200,
            )
            st.number_input(
                "Seed", 0, MOST_SEED, **control(key("seed")), disabled=self["schedule"] != "random", width=118
            )
        return row

    def _variants(self, label: str, side: str, variants: tuple[Variant, ...]) -> None:
        if len(variants) > 1:
            titles = {variant.name: variant.title for variant in variants}
            st.selectbox(
                label, titles, format_func=titles.__getitem__, **control(self.link.key(side)), width=230
            )

    def run(self) -> tuple[Report, Report]:
        """The fault and the fix, both at the block where the fault first happens."""
        return self._pair(**self.order)

    def run_on_gpu(self, again: int) -> tuple[Report, Report]:
        return self._pair(again=again)

    def _pair(self, **how: Any) -> tuple[Report, Report]:
        fault = compute(
            lessons.lesson,
            doing="Running the fault",
            **self.problem("fault"),
            **how,
            show_block=None if self.lesson.has_bug else 0,
        )
        fixed = self.problem("fix") | how
        return fault, compute(beside, doing="Running the fix", shown=fault.trace.shown, **fixed)
