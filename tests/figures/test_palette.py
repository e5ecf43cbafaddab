import tomllib
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine.figures.canvas.drawing import INKS
from reduction_lab.engine.figures.canvas.palette import PALETTES
from reduction_lab.engine.figures.canvas.scene import text_on

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def linear(colour):
    channels = np.array([int(colour[i : i + 2], 16) for i in (1, 3, 5)]) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def contrast(one, other):
    low, high = sorted(linear(colour) @ [0.2126, 0.7152, 0.0722] for colour in (one, other))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("theme", PALETTES)
def test_numbers_stand_out_from_their_cells(theme):
    colours = PALETTES[theme]
    states = ("needed", "read", "partner", "written", "stale", "lost", "padding", "garbage", "outside")
    for ink in (*states, "live", "working", "conflict", "served"):
        assert contrast(colours[INKS[ink].fill], colours[text_on(ink)]) >= 4.5, ink
    assert contrast(colours["spent"], colours["on-spent"]) >= 3


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("theme", PALETTES)
@pytest.mark.parametrize(
    "inks",
    [
        ("read", "partner", "written", "needed", "spent", "stale"),
        ("working", "stalled"),
        ("served", "conflict", "live"),
    ],
)
def test_colours_shown_together_differ_for_colour_blind_eyes(theme, vision, inks):
    seen = {
        ink: np.clip(VISION[vision] @ linear(PALETTES[theme][INKS[ink].fill]), 0, 1) ** (1 / 2.2)
        for ink in inks
    }
    for one, other in combinations(inks, 2):
        assert np.linalg.norm(seen[one] - seen[other]) > 0.12, (one, other)


@pytest.mark.parametrize("theme", PALETTES)
def test_still_needed_used_up_and_idles_differ_without_any_colour(theme):
    colours = PALETTES[theme]
    assert contrast(colours["needed"], colours["spent"]) >= 1.7
    assert INKS["idle"].fill is None and INKS["spent"].line is INKS["needed"].line is None
    assert contrast(colours[INKS["idle"].line], colours["background"]) >= 3


@pytest.mark.parametrize("theme", PALETTES)
def test_the_app_theme_has_the_palettes_colours(theme):
    config = tomllib.loads((Path(__file__).parents[2] / ".streamlit" / "config.toml").read_text())
    names = {"backgroundColor": "background", "secondaryBackgroundColor": "surface", "textColor": "text"}
    for option, name in names.items():
        assert config["theme"][theme][option] == PALETTES[theme][name]
