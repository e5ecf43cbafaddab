"""The live site's controls, which offer every setting. live_views.js reads their `data-` attributes."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...core.data.patterns import PATTERNS
from ...core.markup import element, tag, text_html
from ...core.number_types import INPUT_TYPES
from ...core.trace.data import Trace
from ...kernels import CATALOGUE, OPS, Algorithm
from ..layouts.parts import Settings
from . import markup

MOST_VALUES = 2**20
MOST_FILE_BYTES = 2**24
OWN = "own"
NOT_IN_BROWSERS = "bfloat16"
"""NumPy gets this type from ml_dtypes, which has no build for browsers."""
APP_ONLY = (
    "This site runs up to 2^20 values on the CPU model. The app takes your own kernel, bfloat16 and larger "
    "arrays, and uses your GPU."
)
_PLACE = "show_pass show_block"


def menu(label: str, setting: str, titles: Mapping[Any, str], now: Settings, resets: str = _PLACE) -> str:
    """`resets` names the settings that go back to their defaults when this one changes."""
    return _labelled(
        label, "select", setting, resets, *_options(titles, now[setting]), disabled=len(titles) < 2
    )


def field(label: str, setting: str, now: Settings, resets: str = _PLACE, hint: str = "") -> str:
    value = str(now.get(setting, ""))
    return _labelled(label, "input", setting, resets, value=value, title=hint, disabled=not value, size=8)


def run_controls(menus: Mapping[str, str], now: Settings) -> str:
    """For Explore and Compare. `menus` has the label of each setting that names an algorithm."""
    algorithms = [CATALOGUE[str(now[setting])] for setting in menus]
    blocks = {block: str(block) for block in common_blocks(algorithms)}
    types = {name: name for name in INPUT_TYPES} | {NOT_IN_BROWSERS: f"{NOT_IN_BROWSERS} (in the app only)"}
    operations = (str(now["op"]),) if all(each.problem for each in algorithms) else OPS
    sizes = "Such as 1000, 2^20 or 4x32. The most is 2^20 values."
    return markup.controls(
        *(_algorithm_menu(label, setting, now) for setting, label in menus.items()),
        field("Array size", "n", now, hint=sizes),
        menu("Block size", "block", blocks, now),
        menu("Data", "data", {**PATTERNS, OWN: "my own numbers…"}, now),
        menu("Type", "dtype", types, now),
        menu("Operation", "op", {name: name for name in operations}, now),
        field("Seed", "seed", now),
    )


def block_controls(trace: Trace) -> str:
    """Chooses any block of any pass."""
    now = {"show_pass": trace.shown.launch, "show_block": trace.shown.block}
    passes = {index: str(index) for index in range(len(trace.passes))}
    last = trace.passes[trace.shown.launch].blocks - 1
    return markup.controls(
        menu("Pass", "show_pass", passes, now, resets="show_block"),
        field("Block", "show_block", now, resets=""),
        markup.note(f"Choose a block from 0 to {last:,}, or click one below, to watch it."),
    )


def common_blocks(algorithms: Iterable[Algorithm]) -> list[int]:
    return sorted(set.intersection(*(set(each.blocks) for each in algorithms)))


def _algorithm_menu(label: str, setting: str, now: Settings) -> str:
    families: dict[str, dict[str, str]] = {}
    for name, each in CATALOGUE.items():
        families.setdefault(each.family, {})[name] = each.title
    groups = (
        element("optgroup", "", *_options(titles, now[setting]), label=family)
        for family, titles in families.items()
    )
    return _labelled(label, "select", setting, _PLACE, *groups, data_leads="true")


def _options(titles: Mapping[Any, str], chosen: object) -> list[str]:
    return [
        element("option", "", text_html(title), value=str(value), selected=str(value) == str(chosen))
        for value, title in titles.items()
    ]


def _labelled(label: str, kind: str, setting: str, resets: str, *inner: str, **attributes: object) -> str:
    control = element(
        kind, "", *inner, data_setting=setting, data_resets=resets, aria_label=label, **attributes
    )
    return element("label", "", tag("span", "", label), control)
