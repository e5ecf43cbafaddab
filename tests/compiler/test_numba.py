"""Compiling Numba kernels: the compiler itself, the PTX that is shipped, and the cache on disk."""

import re
from dataclasses import replace

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.compiler import cache
from reduction_lab.engine.compiler.numba import built_in
from reduction_lab.engine.compiler.numba.built_in import compile_numba, compiler_version, kernel_of
from reduction_lab.engine.compiler.numba.recipe import Recipe
from reduction_lab.engine.compiler.numba.shipped import shipped
from reduction_lab.engine.compiler.numba.to_ptx import compile_recipe
from reduction_lab.engine.core import worker
from reduction_lab.engine.core.errors import CompileError
from reduction_lab.engine.core.ptx.kernel import Kernel
from reduction_lab.engine.kernels import CATALOGUE, ship

needs_compiler = pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")

SOURCE = """from numba import cuda

@cuda.jit
def fill(out):
    out[0] = VALUE
"""
KERNEL = Kernel("fill", "fill_kernel", "numba", SOURCE, "// some PTX")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REDUCTION_LAB_CACHE", str(tmp_path))
    kernel_of.cache_clear()
    yield
    kernel_of.cache_clear()


def test_the_shipped_ptx_is_not_stale():
    wanted = ship.wanted()
    missing = sorted({recipe.name for key, recipe in wanted.items() if key not in shipped()})
    advice = "Run: python -m reduction_lab.engine.kernels.ship"
    assert not missing, advice
    assert len(shipped()) == len(wanted), advice


def test_shipped_ptx_holds_no_path_and_suits_old_cards_and_drivers():
    for ptx in shipped().values():
        assert ptx.startswith(".version 8.0\n.target sm_75\n")
        assert not re.search(r"\.file.*[/\\]", ptx)


def test_every_algorithm_plans_without_a_compiler(monkeypatch):
    monkeypatch.setattr(built_in, "compiler_version", lambda: None)
    for name, algorithm in CATALOGUE.items():
        for block in algorithm.blocks:
            plan = explore.plan(name, 5000, block, "int64", algorithm.ops[-1])
            assert all(f".entry {each.kernel.entry}(" in each.kernel.ptx for each in plan.launches)
    with pytest.raises(CompileError, match="numba-cuda, which is not installed"):
        compile_numba(SOURCE, "fill", ["int32[::1]"], {"VALUE": 1})


@needs_compiler
def test_a_fresh_compilation_gives_a_kernel_that_works(monkeypatch):
    monkeypatch.setattr(built_in, "shipped", dict)
    report = explore.run("single-pass", 1203, 32, "int32", "min", "negative", backend="model")
    assert (report.correct, report.findings) == (True, ())
    assert "ld.global.v4" in report.trace.ptx


@needs_compiler
def test_compiling_twice_gives_the_same_text():
    recipe = min(CATALOGUE["single-pass"].recipes(), key=lambda each: each.key)
    first, second = (worker.COMPILER.call(compile_recipe, recipe) for _ in range(2))
    assert first == second


@needs_compiler
def test_a_kernel_is_compiled_once_across_restarts(monkeypatch):
    kernel = compile_numba(SOURCE, "fill", ["int32[::1]"], {"VALUE": 4242})
    assert "4242" in kernel.ptx
    assert re.search(r"\.loc\s+1 5 ", kernel.ptx) and '"kernel.py"' in kernel.ptx
    kernel_of.cache_clear()
    monkeypatch.setattr(worker.COMPILER, "call", lambda *args, **options: pytest.fail("compiled again"))
    assert compile_numba(SOURCE, "fill", ["int32[::1]"], {"VALUE": 4242}) == kernel


@needs_compiler
@pytest.mark.parametrize(("arg_type", "words"), [("int32[::1]", "VALUE"), ("print(1)", "argument type")])
def test_what_does_not_compile_is_a_clear_error(arg_type, words):
    with pytest.raises(CompileError, match=words):
        compile_numba(SOURCE, "fill", [arg_type])


def test_every_part_of_a_recipe_is_in_its_key():
    recipe = Recipe.of(SOURCE, "fill", ["int32[::1]"], {"VALUE": 1})
    changes = {"source": ""}, {"name": "f"}, {"arg_types": ()}, {"constants": (("VALUE", 1.0),)}, {}
    assert len({replace(recipe, **change).key for change in changes}) == len(changes)


def test_equal_constants_of_different_types_are_different_recipes():
    assert Recipe.of(SOURCE, "fill", [], {"VALUE": 1}) != Recipe.of(SOURCE, "fill", [], {"VALUE": 1.0})


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:30] + b"??" + b[32:]])
def test_a_damaged_entry_is_a_miss_and_can_be_replaced(tmp_path, damage):
    cache.store("ab", KERNEL)
    (file,) = tmp_path.glob("kernels/*")
    file.write_bytes(damage(file.read_bytes()))
    assert cache.load("ab") is None
    cache.store("ab", KERNEL)
    assert cache.load("ab") == KERNEL


def test_an_unwritable_cache_is_only_a_miss(tmp_path):
    (tmp_path / "kernels").write_text("a file where the folder should be")
    cache.store("ab", KERNEL)
    assert cache.load("ab") is None


def test_the_cache_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_KERNELS", 3)
    for key in "abcde":
        cache.store(key, KERNEL)
    assert len(list(tmp_path.glob("kernels/*"))) == 3
