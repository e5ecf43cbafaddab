"""What a task can set a limit on."""

COSTS: dict[str, str] = {}
