"""The static site: Explore, Compare, the clinic, Speed and the tour, from runs made as it is built."""

from .build import all_jobs, build

__all__ = ["all_jobs", "build"]
