"""The built wheel, installed outside the checkout: with what a Mac would get, and with NVIDIA's compilers."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from reduction_lab.engine.teaching.site import downloads
from reduction_lab.tests.server.jobs.visitor import Visitor, serving

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = (
    "__init__.py",
    "app.py",
    "engine",
    "pages",
    ".streamlit",
    "pyproject.toml",
    "requirements.txt",
    "LICENSE",
)
PROGRAMS = {
    "sum.cu": """
#include <cstdio>
__managed__ int total;
__global__ void add() { atomicAdd(&total, threadIdx.x); }
int main() { add<<<1, 32>>>(); cudaDeviceSynchronize(); printf("%d\\n", total); }
""",
    "sum.py": """
import numpy as np
from numba import cuda

@cuda.jit
def add(total):
    cuda.atomic.add(total, 0, cuda.threadIdx.x)

total = np.zeros(1, np.int32)
add[1, 32](total)
print(total[0])
""",
}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="links packages into a new environment")


def distributions(requirements, platform, extras=("",), found=None):
    """Everything installed here that these requirements pull in."""
    found = {} if found is None else found
    for need in map(Requirement, requirements):
        if not need.marker or any(
            need.marker.evaluate({"sys_platform": platform, "extra": e}) for e in extras
        ):
            distribution = metadata.distribution(need.name)
            if distribution.name not in found:
                found[distribution.name] = distribution
                distributions(distribution.requires or [], sys.platform, ("", *need.extras), found)
    return found


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    source = home / "source"
    source.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    build = "import setuptools.build_meta as backend; backend.build_wheel('..')"
    subprocess.run([sys.executable, "-I", "-c", build], cwd=source, check=True, capture_output=True)
    shutil.rmtree(source)
    return next(home.glob("*.whl"))


@pytest.fixture(scope="module")
def site_wheel(tmp_path_factory):
    """The one that a site carries."""
    name = downloads.wheel_name()
    (path := tmp_path_factory.mktemp("site") / name).write_bytes(downloads.files(downloads.Addresses())[name])
    return path


def install(wheel, home, platform, *extras):
    """Dependencies are linked from this environment, so that the test needs no network."""
    environment = home / "environment"
    variables = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    variables["REDUCTION_LAB_CACHE"] = str(home / "cache")
    venv.create(environment, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python", "install"]
    subprocess.run([*pip, "-q", "--no-deps", "--no-index", "--no-compile", wheel], env=variables, check=True)

    site = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    own = {path.name for path in site.iterdir()}
    requirements = next(metadata.distributions(path=[str(site)])).requires
    for distribution in distributions(requirements, platform, ("", *extras)).values():
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(distribution.locate_file(top))

    script = environment / "bin" / "reduction-lab"

    def run(*words):
        return subprocess.run([script, *words], cwd=home, env=variables, capture_output=True, text=True)

    return SimpleNamespace(
        run=run, script=script, variables=variables, home=home, wheel=wheel, own=own, site=site
    )


@pytest.fixture(scope="module")
def lab(site_wheel, tmp_path_factory):
    return install(site_wheel, tmp_path_factory.mktemp("mac"), "darwin")


def test_the_wheel_holds_every_file_under_one_name(lab):
    assert {name for name in lab.own if not name.endswith(".dist-info")} == {"reduction_lab"}
    files = (f for name in SHIPPED for f in [ROOT / name, *(ROOT / name).rglob("*")])
    wanted = {f"reduction_lab/{f.relative_to(ROOT)}" for f in files if f.is_file() and f.suffix != ".pyc"}
    packed = {name for name in zipfile.ZipFile(lab.wheel).namelist() if name.startswith("reduction_lab/")}
    assert packed == {name for name in wanted if not name.endswith("/.DS_Store")}
    assert not [path for path in lab.site.iterdir() if path.name.startswith(("numba", "cuda", "nvidia"))]


def test_the_sites_wheel_is_the_one_that_setuptools_builds(wheel, site_wheel):
    def read(path):
        archive = zipfile.ZipFile(path)
        (information,) = {name.partition("/")[0] for name in archive.namelist()} - {"reduction_lab"}
        found = metadata.PathDistribution(zipfile.Path(path, f"{information}/"))
        keys = ("Name", "Version", "Summary", "License-Expression", "Provides-Extra")
        return (
            path.name,
            {name: archive.read(name) for name in archive.namelist() if not name.startswith(information)},
            {(file.as_posix(), file.hash.value) for file in found.files if file.parts[0] != information},
            [found.metadata.get_all(key) for key in keys],
            SpecifierSet(found.metadata["Requires-Python"]),
            sorted(str(Requirement(line)) for line in found.requires),
            [(each.group, each.name, each.value) for each in found.entry_points],
        )

    assert read(site_wheel) == read(wheel)


def test_an_installed_copy_makes_the_same_wheel(lab):
    script = (
        "import sys; from reduction_lab.engine.teaching.site import downloads as d; "
        "sys.stdout.buffer.write(d.files(d.Addresses())[d.wheel_name()])"
    )
    python = lab.script.with_name("python")
    made = subprocess.run([python, "-c", script], cwd=lab.home, env=lab.variables, capture_output=True)
    assert made.stdout == lab.wheel.read_bytes(), made.stderr


def test_run_and_export(lab):
    ran = lab.run(*"run --algorithm warp-shuffle --n 1000 --data arange --json --save saved.rltrace".split())
    assert (ran.returncode, json.loads(ran.stdout)["result"]) == (0, 499_500), ran.stderr
    exported = lab.run(*"export --trace saved.rltrace -o run.html".split())
    assert exported.returncode == 0, exported.stderr
    assert "Recording: CPU model" in (lab.home / "run.html").read_text(encoding="utf-8")


def test_a_lesson_runs_and_only_own_kernels_are_refused(lab):
    lesson = lab.run("lesson", "missing-barrier", "--json")
    assert (lesson.returncode, json.loads(lesson.stdout)["findings"][0]["kind"]) == (1, "race-shared")
    (lab.home / "sum.cu").write_text("__global__ void sum(float *in, float *out) { atomicAdd(out, in[0]); }")
    checked = lab.run(*"check sum.cu --n 1 --block 1".split())
    assert checked.returncode == 2 and "compiler" in checked.stderr
    assert "itself failed" not in checked.stderr and "Traceback" not in checked.stderr
    ran = lab.run("exec", "sum.cu")
    assert ran.returncode == 2 and "itself failed" not in ran.stderr and "Traceback" not in ran.stderr


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("g++"), reason="nvcc needs Linux and g++")
def test_whole_programs_run_in_both_languages(wheel, tmp_path):
    lab = install(wheel, tmp_path, "linux", "programs")
    lab.variables["PATH"] = os.defpath  # where no toolkit lies
    for name, text in PROGRAMS.items():
        (tmp_path / name).write_text(text)
        ran = lab.run("exec", name)
        assert (ran.returncode, ran.stdout) == (0, "496\n"), ran.stderr
        assert "in 1 launch" in ran.stderr


def test_every_page_opens(lab):
    log = lab.home / "server.log"
    with serving([lab.script], log, env=lab.variables) as (server, port), Visitor(port) as visitor:
        assert {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
        assert visitor.open(query="n=64&data=arange").shows("2016")
        assert len(visitor.pages) == len(list((ROOT / "pages").glob("*.py")))
        for page in visitor.pages:
            screen = visitor.open(page)
            assert screen.elements and not screen.exceptions, page
            assert page == "your_kernel" or not screen.errors, page
        workers = server.children(recursive=True)
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    assert log.read_text().endswith("Press Ctrl-C to stop.\n")
    assert workers and all(w.status() == psutil.STATUS_ZOMBIE for w in psutil.wait_procs(workers, 10)[1])


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in (ROOT / ".ci" / "run").read_text().splitlines() if "pytest" in line)
    assert command in (ROOT / "README.md").read_text(encoding="utf-8")
