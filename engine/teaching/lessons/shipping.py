"""Every kernel that a lesson can ask for, so that its PTX can come with the package."""

from ...compiler.numba.recipe import Recipe
from ...core.ptx.kernel import Kernel
from .case import opening_cases
from .rounding import ORDERS, columns_plan


def recipes() -> list[Recipe]:
    """Sizes reach a kernel through its launch, so the opening settings meet every version of it."""
    found: dict[Recipe, None] = {}

    def note(recipe: Recipe) -> Kernel:
        found[recipe] = None
        return recipe.kernel("")

    for case in opening_cases():
        if not case.variant.algorithm:
            case.plan(note)
    for order in ORDERS:
        columns_plan(order, 2, note)
    return list(found)
