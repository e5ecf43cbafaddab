"""Who queued on which cell: the threads that data sent to a bin, stacked on top of it."""

import math
from collections.abc import Mapping, Sequence

from ..canvas.drawing import Box, text_width
from ..canvas.scene import SMALLEST_TYPE, Patch, Scene, Spot

CHIP = 13
"""The height of a thread that has its number on it."""
STEM = 10
_SMALL_CHIP = 8
_WIDEST_CHIP = 34


def headroom(queues: Mapping[int, Sequence[int]], most: float) -> float:
    return min(CHIP * max(map(len, queues.values()), default=0), most)


class Queues:
    """The first thread stands on its cell. A long queue goes several abreast, then loses its numbers."""

    def __init__(self, queues: Mapping[int, Sequence[int]], bins: Patch, room: float) -> None:
        queues = {slot: threads for slot, threads in queues.items() if slot in bins.slots}
        longest, width = max(map(len, queues.values()), default=1), min(bins.widths) - 2
        chip = text_width(str(max(map(max, queues.values()), default=0)), SMALLEST_TYPE) + 3.5
        self.numbered = longest <= (width // chip) * (room // (SMALLEST_TYPE + 1.5))
        wide, tall = (chip, CHIP) if self.numbered else (_SMALL_CHIP, _SMALL_CHIP)
        abreast = max(1, min(math.ceil(longest / max(room // tall, 1)), int(width // wide)))
        height = min(CHIP, room / math.ceil(longest / abreast))
        chip = min(width / abreast * (1 if self.numbered else 0.85), _WIDEST_CHIP)
        self.files: list[Patch] = []
        self.tails: list[Box] = []
        for slot, threads in queues.items():
            cell = bins.box(slot)
            self.tails.append(cell._replace(y=cell.y - 1 - height * math.ceil(len(threads) / abreast)))
            for file in range(min(abreast, len(threads))):
                standing, left = (
                    tuple(threads[file::abreast][::-1]),
                    cell.centre + (file - abreast / 2) * chip,
                )
                self.files.append(
                    Patch(
                        standing,
                        (left,),
                        (chip - (abreast > 1 and not self.numbered),),
                        cell.y - 1 - height * len(standing),
                        height,
                    )
                )
        self.top = min((tail.y for tail in self.tails), default=bins.top) - STEM
        """Where arrows arrive, above the longest queue."""

    def draw(self, scene: Scene, step: int, current: bool = True) -> None:
        for file in self.files:
            texts = [str(thread) for thread in file.slots] if self.numbered else []
            scene.paint(file, ["queued" if current else "live"] * len(file.slots), texts, SMALLEST_TYPE)
            if current:
                scene.spots.append(Spot(file, step, "threads"))

    def draw_stems(self, scene: Scene, ink: str, heads: bool) -> None:
        """The last stretch of the arrows, straight down, so that none passes behind another queue."""
        stems = [(tail._replace(y=self.top, height=0), tail, ink) for tail in self.tails]
        scene.arrows(stems, heads)
