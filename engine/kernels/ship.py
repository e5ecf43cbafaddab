"""Regenerate the PTX that comes with the package: `python -m reduction_lab.engine.kernels.ship`."""

import argparse
import importlib
import importlib.util
from concurrent.futures import ProcessPoolExecutor

from ..compiler.numba import shipped
from ..compiler.numba.recipe import Recipe
from ..compiler.numba.to_ptx import compile_recipe

PROVIDERS = ("..kernels.catalogue", "..teaching.lessons", "..teaching.workshop")
"""Modules whose `recipes()` yields every kernel that they can ask for."""


def wanted() -> dict[str, Recipe]:
    found: list[Recipe] = []
    for name in PROVIDERS:
        if importlib.util.find_spec(name, __package__):
            found += getattr(importlib.import_module(name, __package__), "recipes", list)()
    return {r.key: r for r in sorted(found, key=lambda r: (r.name, r.arg_types, r.key))}


def main() -> None:
    parser = argparse.ArgumentParser(description="Regenerate the PTX that comes with the package.")
    parser.add_argument("--all", action="store_true", help="recompile the unchanged kernels too")
    parser.add_argument("--jobs", type=int, help="compilers to run side by side (default: one a core)")
    args = parser.parse_args()
    recipes = wanted()
    known = {} if args.all else dict(shipped.shipped())
    missing = [recipe for key, recipe in recipes.items() if key not in known]
    print(f"Compiling {len(missing)} of {len(recipes)} kernels.", flush=True)
    with ProcessPoolExecutor(args.jobs) as pool:
        for recipe, kernel in zip(missing, pool.map(compile_recipe, missing), strict=True):
            known[recipe.key] = kernel.ptx
    shipped.write({key: known[key] for key in recipes})
    print(f"Wrote {shipped.ARCHIVE}, {shipped.ARCHIVE.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
