"""The settings of a check, listed once. The command's flags and the page's fields are made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class CheckSetting:
    name: str
    """The keyword of `check`. The flag is the same, with hyphens."""
    label: str
    """On the page."""
    help: str
    example: str = ""
    """What stands for the value in the command's help."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value with its words, where there is a fixed list. `own.options.choices_of` knows the rest."""


CHECK_SETTINGS = {
    each.name: each
    for each in (
        CheckSetting("n", "Inputs (n)", "How many values the input has. For a table, write 64x16.", "N"),
        CheckSetting("block", "Threads per block", "As in your launch, such as 256 or 16x16.", "X[,Y[,Z]]"),
        CheckSetting("grid", "Blocks", "By default the host code's, or else just enough for the work.", "G"),
        CheckSetting(
            "shared_bytes",
            "Shared bytes",
            "Dynamic shared memory: the third value in <<<...>>>, or the fourth in Numba's [...].",
            "S",
        ),
        CheckSetting("dtype", "Type", "The type of the input."),
        CheckSetting(
            "op", "Operation", "What it should compute. By default this is recognised by running it."
        ),
        CheckSetting(
            "expect",
            "Expected output",
            "What the output should be, as a NumPy expression over the kernel's parameters, such as A @ B.",
            "EXPRESSION",
        ),
        CheckSetting(
            "per",
            "One answer",
            "For a table in which each row, or each column, has an answer of its own.",
            choices={"row": "per row", "column": "per column"},
        ),
        CheckSetting(
            "epsilon", "Epsilon", "What a norm adds under its square root. The default is 1e-5.", "E"
        ),
        CheckSetting("data", "Data", "The input's values. By default several kinds are tried."),
        CheckSetting(
            "result",
            "The answer is",
            "Where the kernel leaves a single answer.",
            choices={"first": "in out[0]", "partials": "one value per block", "inplace": "in input[0]"},
        ),
        CheckSetting(
            "passes",
            "Further passes",
            "Launch the kernel again on its own partial results, until one is left.",
            choices={"separate": "separately", "inplace": "in place"},
        ),
        CheckSetting("kernel", "Kernel", "Which kernel to check, if there are several.", "NAME"),
        CheckSetting(
            "arg",
            "Constants",
            "A parameter's value, role or shape, or a constant's value: scale=2, A=input[32x48], TILE=64.",
            "NAME=VALUE",
        ),
        CheckSetting(
            "schedule", "Order of threads", "One order of threads on the CPU model, such as random:3.", "NAME"
        ),
        CheckSetting("seconds", "Time limit", "Seconds that the CPU model may spend on one run.", "T"),
    )
}
