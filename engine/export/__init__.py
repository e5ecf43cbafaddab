"""Runs and charts as files: pictures, an animation, slides, an offline page."""

from .formats import save

__all__ = ["save"]
