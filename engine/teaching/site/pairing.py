"""Players of two runs, where a run stands beside many others. Each is drawn once, into a file of its own."""

import json
from collections.abc import Sequence

from ...analysis.report import Report
from ...export.offline import embed_html
from ...figures.block.cells import Overlay
from ...figures.payload import Start, first_finding_step, player_payload
from .record import Made


class Pairing:
    def __init__(self, made: Made, titles: dict[Report, str]) -> None:
        self.payload = player_payload(list(titles), list(titles.values()))
        files = (made.store(json.dumps(run, separators=(",", ":"))) for run in self.payload["runs"])
        self.files = dict(zip(titles, files, strict=True))

    def player_html(self, reports: Sequence[Report], start: Start, overlay: Overlay) -> str:
        """The player of two of the runs. pictures.js puts each run in the place of its file's name."""
        step = first_finding_step(reports) if start == "finding" else start
        pair = {"runs": [self.files[report] for report in reports], "start": step, "overlay": overlay}
        return embed_html("player", {"payload": self.payload | pair, "name": "player", "urlKey": "step"})
