"""Measure this machine's card, and print its constants as JSON, in the form of analysis/limits/h100.json."""

import json

from ...backends.gpu.device import current
from ..timer import Timer
from .benchmarks import SmallBenchmarks
from .measure import measure_card

if __name__ == "__main__":
    current()
    with Timer() as timer:
        exact = json.dumps(measure_card(SmallBenchmarks(timer)))
    print(json.dumps(json.loads(exact, parse_float=lambda text: float(f"{float(text):.4g}")), indent=1))
