"""The compute capability to compile for."""

OLDEST = 75
"""PTX for Turing runs on every later card too."""


def oldest_target(code: str, card: int | None) -> int:
    """Before Ampere, CUDA's header rounds to bfloat16 by integer tricks, in which no check sees a number."""
    return 80 if "bfloat16" in code and (card or 80) >= 80 else OLDEST
