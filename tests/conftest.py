"""What every test shares: this checkout as the package, seeded properties, and a cache of the tests' own."""

import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]
SCRATCH = ROOT / ".pytest_cache" / "reduction-lab"


def register_checkout():
    """Make `reduction_lab` mean this folder, here and in every child process, installed or not."""
    site = SCRATCH / "site"
    site.mkdir(parents=True, exist_ok=True)
    draft = site / f"draft-{os.getpid()}"
    package = (ROOT / "__init__.py").read_text(encoding="utf-8")
    draft.write_text(f"{package}\n__path__ = [{str(ROOT)!r}]\n", encoding="utf-8")
    draft.replace(site / "reduction_lab.py")
    sys.path.insert(0, str(site))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))


register_checkout()
os.environ["REDUCTION_LAB_CACHE"] = str(SCRATCH / "cache")
os.environ.pop("REDUCTION_LAB_ALLOW_OWN_KERNELS", None)
# Many tests start a Python process, which spends half its time compiling if no bytecode is kept.
if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
    os.environ["PYTHONPYCACHEPREFIX"] = str(SCRATCH / "bytecode")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `reduction-lab` in this process. A fault of our own is raised, not turned into a message."""
    from reduction_lab.engine.cli import main

    monkeypatch.setenv("REDUCTION_LAB_DEBUG", "1")

    def run(*arguments):
        capsys.readouterr()
        status = main([str(a) for a in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def check():
    from reduction_lab.engine.own.checker import run as checker

    return partial(checker.check, backend="model", seconds=120)


@pytest.fixture
def case():
    """The text of a file in tests/cases."""
    return lambda name: (ROOT / "tests" / "cases" / name).read_text(encoding="utf-8")
