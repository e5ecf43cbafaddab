"""The starter notebook, from a site, in an environment with Colab's versions. It runs only on request:

    REDUCTION_LAB_COLAB_PYTHON=python3.13 pytest tests/install/test_colab.py

It downloads about 1 GB. PyTorch and its large libraries are there as metadata only, which is all that pip
goes by when it decides to replace a package.
"""

import os
import re
import subprocess
from importlib import metadata
from pathlib import Path

import nbformat
import pytest
from packaging.utils import canonicalize_name

from reduction_lab.engine.teaching.site import downloads
from reduction_lab.tests.install.test_wheel import PROGRAMS
from reduction_lab.tests.teaching.site.sites import hosted

PYTHON = os.environ.get("REDUCTION_LAB_COLAB_PYTHON")
ONLY_WITH_A_GPU = re.compile(r"nvidia-|cuda-|numba-cuda|triton")
ONLY_METADATA = re.compile(
    r"torch|triton|nvidia-(cublas|cuda-cupti|cudnn|cufft|cufile|curand|cusolver|cusparse|nccl|nvshmem|nvtx)"
)
OWN_NUMBA = """
import numba, numpy
print(numba.__version__, numpy.__version__, numba.njit(lambda x: x + 1)(1))
"""
OWN_KERNEL = """
from numba import cuda, float32

def own_kernel(x):
    cuda.atomic.add(x, 0, x[1])

ptx, _ = cuda.compile_ptx(own_kernel, (float32[::1],), cc=(7, 5))
print([line for line in ptx.splitlines() if "release" in line or line.startswith(".version")])
"""
EXECUTE = """
import nbclient, nbformat
notebook = nbformat.read("run.ipynb", 4)
nbclient.NotebookClient(notebook, timeout=900).execute()
nbformat.write(notebook, "run.ipynb")
"""


def colab_versions():
    lines = Path(__file__).with_name("colab.txt").read_text(encoding="utf-8").splitlines()
    pins = (line.split("==") for line in lines if not line.startswith("#"))
    return {canonicalize_name(name): version for name, version in pins}


def make_environment(home, versions):
    """Returns its site-packages."""
    subprocess.run([PYTHON, "-m", "venv", home], check=True)
    real = [f"{name}=={version}" for name, version in versions.items() if not ONLY_METADATA.match(name)]
    subprocess.run([home / "bin" / "pip", "install", "-q", "--no-compile", "--no-deps", *real], check=True)
    (site,) = home.glob("lib/python3.13/site-packages")
    for name in filter(ONLY_METADATA.match, versions):
        (folder := site / f"{name.replace('-', '_')}-{versions[name]}.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {versions[name]}\n")
        (folder / "RECORD").write_text(f"{folder.name}/METADATA,,\n{folder.name}/RECORD,,\n")
    return site


def written_times(site):
    files = (file for file in site.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return {file: file.stat().st_mtime_ns for file in files}


@pytest.mark.skipif(not PYTHON, reason="It runs when REDUCTION_LAB_COLAB_PYTHON names a Python 3.13.")
@pytest.mark.parametrize("runtime", ["gpu", "cpu"])
def test_the_starter_notebook_runs_and_replaces_nothing(runtime, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.setenv("REDUCTION_LAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'colab' / 'bin'}{os.pathsep}{os.environ['PATH']}")
    versions = {
        name: version
        for name, version in colab_versions().items()
        if runtime == "gpu" or not ONLY_WITH_A_GPU.match(name)
    }
    site, python = make_environment(tmp_path / "colab", versions), tmp_path / "colab" / "bin" / "python"
    before, own = written_times(site), OWN_NUMBA + (OWN_KERNEL if runtime == "gpu" else "")

    (published := tmp_path / "www").mkdir()
    with hosted(published) as (address, _):
        for name, content in downloads.files(downloads.Addresses(address)).items():
            (published / name).write_bytes(content)
        notebook = nbformat.read(published / downloads.STARTER, 4)
        notebook.cells = [nbformat.v4.new_code_cell(own), *notebook.cells, nbformat.v4.new_code_cell(own)]
        nbformat.write(notebook, tmp_path / "run.ipynb")
        subprocess.run([python, "-c", EXECUTE], cwd=tmp_path, check=True)

    assert before.items() <= written_times(site).items()
    found = {canonicalize_name(each.name): each.version for each in metadata.distributions(path=[str(site)])}
    assert versions.items() <= found.items()
    first, *cells, last = nbformat.read(tmp_path / "run.ipynb", 4).cells
    after_restart = subprocess.run([python, "-c", own], capture_output=True, text=True, check=True).stdout
    assert printed(first) == printed(last) == after_restart
    assert_the_starters_reports(cells)
    (tmp_path / "sum.py").write_text(PROGRAMS["sum.py"])
    ran = subprocess.run(
        [python.with_name("reduction-lab"), "exec", "sum.py"], cwd=tmp_path, capture_output=True
    )
    assert (ran.returncode, ran.stdout) == (0, b"496\n"), ran.stderr


def printed(cell):
    return "".join(output.text for output in cell.outputs if output.get("name") == "stdout")


def assert_the_starters_reports(cells):
    shown = [output.data for cell in cells for output in cell.get("outputs", []) if "data" in output]
    race, start, distance = (data["text/plain"] for data in shown)
    assert "line 14: race-shared" in race and re.search(r"\n\+ +cuda.sync", race)
    assert "line 4: " in start and "Fix: " in start
    assert "Correct" in distance and "line " not in distance
    assert all("<iframe" in data["text/html"] for data in shown)
