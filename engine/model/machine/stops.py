"""Why a run ends early."""


class Stopped(Exception):
    """The model cannot go on. What it has found so far still stands."""


class OverLimit(Stopped):
    """The run is too long, and may never end."""
