"""Runs that must come out the same natively and under Pyodide. Both execute this very file."""

import json
import random
from itertools import chain, cycle, product

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.timings.results import BenchmarkCase
from reduction_lab.engine.backends.model.schedule import SCHEDULES
from reduction_lab.engine.explore.estimates import estimate_of
from reduction_lab.engine.figures.block.step_scenes import OVERLAYS
from reduction_lab.engine.figures.payload import Choice, player_payload
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching.lessons import LESSONS, Case, lesson, timing

RAGGED = ((333, 64), (1001, 128), (4099, 256))
"""Each array size with its block size. Every block has several warps, and the last is not full."""


def algorithm_cases(name):
    each = CATALOGUE[name]
    types = [dtype for dtype in each.dtypes if dtype != "bfloat16"]
    for (n, block), dtype, op in product(RAGGED, types, [each.problem] if each.problem else each.ops):
        data = "digits" if each.problem == "histogram" else "signed" if "int" in dtype else "uniform"
        size = f"3x{n}" if each.per == "row" else n
        yield {"algorithm": name, "n": size, "block": block, "dtype": dtype, "op": op, "data": data}


def lesson_cases(name):
    for variant, schedule in product(LESSONS[name].variants, SCHEDULES):
        yield {"name": name, "variant": variant.name, "schedule": schedule, "show_block": None}


def cases(full):
    """Without `full`: one seeded choice for each algorithm, and each lesson as it opens."""
    if full:
        runs = [*chain(*map(algorithm_cases, CATALOGUE), *map(lesson_cases, LESSONS))]
    else:
        chance = random.Random(24)
        runs = [chance.choice([c for c in algorithm_cases(name) if c["block"] < 256]) for name in CATALOGUE]
        runs += [{"name": name, "show_block": None} for name in LESSONS]
    return [{"run": run, "overlay": overlay} for run, overlay in zip(runs, cycle(OVERLAYS))]


def estimated(run):
    """Compare and the lessons on speed show estimates, which a browser works out for itself."""
    if run.get("algorithm") in ("interleaved-strided", "atomic", "histogram"):
        return round(estimate_of(BenchmarkCase(run["algorithm"], 2**28, 256)).microseconds, 3)
    if "name" in run and LESSONS[run["name"]].topic == "speed":
        return round(timing.estimate_of(timing.at_full_size(Case.of(run["name"]))).microseconds, 3)
    return None


def outcome(case):
    """The report as JSON, with its result, steps and findings, and the words and numbers in its pictures."""
    report = (lesson if "name" in case["run"] else explore.run)(**case["run"], backend="model")
    document = report.to_json()
    del document["origin"]
    (run,) = player_payload([report], phone=False, only=Choice(overlay=case["overlay"]))["runs"]
    document["estimate"] = estimated(case["run"])
    return json.loads(json.dumps(document | {"labels": [word[2] for word in run["pieces"]["words"]]}))
