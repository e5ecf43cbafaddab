"""`run` and `lesson` as users call them: their reports can show themselves in a notebook."""

from . import explore
from .own.report import for_users
from .teaching import lessons

run = for_users(explore.run, __name__)
lesson = for_users(lessons.lesson, __name__)
