import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from reduction_lab.tests.install.test_colab import colab_versions

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(("platform", "compilers"), [("linux", True), ("win32", True), ("darwin", False)])
def test_numpy_is_capped_just_where_numba_cuda_is(platform, compilers):
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    every = [Requirement(line) for line in lines if not line.startswith("#")]
    needs = [need for need in every if not need.marker or need.marker.evaluate({"sys_platform": platform})]
    capped = any(need.name == "numpy" and "2.5.0" not in need.specifier for need in needs)
    assert capped == any(need.name == "numba-cuda" for need in needs) == compilers


def test_a_python_with_no_wheel_under_the_cap_is_refused():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    allowed = SpecifierSet(project["requires-python"])
    assert list(allowed.filter(["3.10", "3.11", "3.14.2", "3.15"])) == ["3.11", "3.14.2"]


def test_every_range_admits_the_version_that_colab_has():
    colab = colab_versions()
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    needs = [Requirement(line) for line in lines if not line.startswith("#")]
    shared = [need for need in needs if canonicalize_name(need.name) in colab]
    assert {"numba-cuda", "cuda-bindings", "numpy", "plotly", "psutil"} <= {need.name for need in shared}
    assert [need for need in shared if colab[canonicalize_name(need.name)] not in need.specifier] == []
    # An extra has requirements of its own. These are the ones that test_colab.py has shown to be met there.
    extras = {need.name: need.extras for need in shared if need.extras}
    assert extras == {"cuda-bindings": {"all"}, "cuda-toolkit": {"cudart"}}
