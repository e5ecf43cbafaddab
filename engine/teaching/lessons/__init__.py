"""The classic faults of a reduction, one a folder: the faulty kernel and launch, the fixes, and the words."""

from .case import Case
from .catalogue import LESSONS, lesson_named
from .record import Lesson, Variant
from .running import lesson
from .shipping import recipes
from .symptoms import SYMPTOMS, Symptom

__all__ = ["LESSONS", "SYMPTOMS", "Case", "Lesson", "Symptom", "Variant", "lesson", "lesson_named", "recipes"]
