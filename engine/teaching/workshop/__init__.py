"""The guided tour: its stops, its exercises and their marking, and what a browser needs to show them."""

from ..grading.marking import Marking, mark
from .exercises import EXERCISES, exercise_named, mark_edit
from .offline import tour_html
from .tour import PARTS, TOUR, recipes, stop_named

__all__ = [
    "EXERCISES",
    "PARTS",
    "TOUR",
    "Marking",
    "exercise_named",
    "mark",
    "mark_edit",
    "recipes",
    "stop_named",
    "tour_html",
]
