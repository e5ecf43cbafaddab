"""`%%check` and `%check`, in IPython."""

import json
import subprocess
import sys
from types import SimpleNamespace

import nbclient
import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from reduction_lab.engine.teaching.site import downloads
from reduction_lab.tests.install.test_colab import assert_the_starters_reports

TOTAL = """
@cuda.jit
def total(x, out):
    i = cuda.grid(1)
    if i < x.size:
        cuda.atomic.add(out, 0, x[i])
"""
RACY = """__global__ void total(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) *out += x[i];  // </pre><script>alert(1)</script>
}"""


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a cell in a new notebook, and gives what was printed and the last thing that was shown."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shown = []
    monkeypatch.setattr(shell.display_pub, "publish", lambda data, **_: shown.append(data))

    def run(cell):
        shown[:] = [{}]
        passed = shell.run_cell(cell, store_history=True).success
        out, err = capsys.readouterr()
        text, html = (shown[-1].get(kind, "") for kind in ("text/plain", "text/html"))
        return SimpleNamespace(passed=passed, out=out, err=err, text=text, html=html, names=shell.user_ns)

    assert run("%load_ext reduction_lab").passed
    yield run
    InteractiveShell.clear_instance()


def test_the_starter_notebook_runs():
    notebook = nbformat.reads(downloads.files(downloads.Addresses())[downloads.STARTER].decode(), 4)
    nbformat.validate(notebook)
    install, notebook.cells[1].source = notebook.cells[1].source.split("\n")
    assert install == f"%pip install -q {downloads.wheel_name()}"
    nbclient.NotebookClient(notebook, timeout=300).execute()
    assert_the_starters_reports(notebook.cells)


def test_a_fault_is_shown_on_the_cells_line_with_its_fix_and_the_call(run):
    run("size = 40")
    cell = run(f"%%check --n {{size}} --backend model\n{RACY}")
    assert cell.passed and not cell.err and "line 4: race-global" in cell.text and "atomicAdd" in cell.text
    for part in ("A tested fix", "n = 40", "assumed", "rl-line faulty", "rl-embed"):
        assert part in cell.html
    assert "<script>" not in cell.html and "&lt;script>alert" not in cell.html


def test_a_cell_uses_earlier_cells_and_is_not_run(run):
    run(
        "import numpy as np\nfrom numba import cuda, float32\nTHREADS, SCALE = 16, 3\n"
        "@cuda.jit(device=True)\ndef scaled(v):\n    return v * SCALE\n"
        "@cuda.jit\ndef other(x):\n    x[0] = 1\n"
        "class Settings(dict):\n    __getattr__ = dict.__getitem__\nsettings = Settings()"
    )
    host = "x = np.ones(40, np.float32)\nout = np.zeros(1, np.float32)\n"
    host += "print(settings)\nother[1, 1](x)\ntotal[3, THREADS](x, out)"
    cell = run(f"%%check --expect '3 * x.sum()'\n{TOTAL.replace('x[i]', 'scaled(x[i])')}\n{host}")
    assert "Correct" in cell.text, cell.err
    assert "block = 16&lt;/code>&lt;span>the host code" in cell.html and "`%check total`" in cell.text
    assert not {"total", "x", "out"} & cell.names.keys()


def test_a_name_or_a_file_is_checked(run):
    run(f"from numba import cuda\n{TOTAL}\nsource = {RACY!r}")
    run(f"%%writefile racy.cu\n{RACY}")
    assert "Correct" in run("%check total --n 40").text
    for name in ("source", "racy.cu"):
        assert json.loads(run(f"%check {name} --n 40 --json").out)["findings"][0]["line"] == 3


def test_the_commands_other_options(run, tmp_path):
    cell = run(f"%%check --n 8 --sweep --ptx --save run.rltrace  # a comment\n{TOTAL}")
    assert "none failed" in cell.text and "atom." in cell.out and (tmp_path / "run.rltrace").exists()
    assert "--expect" in run("%check --help").out
    assert run(f"%%check --n 8 --strict\n{TOTAL}").passed
    assert not run(f"%%check --n 8 --strict\n{RACY}").passed


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (f"%%check --blok 8\n{TOTAL}", "unrecognized arguments: --blok"),
        (f"%%check --block 5000\n{TOTAL}", "1,024"),
        (f"%%check --expect 'x.sum()\n{TOTAL}", "quotation mark"),
        (f"%%check --input -\n{TOTAL}", "no standard input"),
        (f"%%check\n{RACY.replace('x[i]', 'y[i]')}", "cell:4: error: "),
        (f"%%check\n{TOTAL.replace('x.size:', 'x.size')}", "cell:6: error: "),
        ("%%check\nprint(1)", "No kernel was found"),
        ("%%check\n\n", "no code"),
        ("%check missing", "Nothing is called 'missing'"),
        ("%check missing.cu", "missing.cu"),
        ("%check", "NAME_OR_FILE"),
        ("x = 3\n%check x", "not int"),
    ],
)
def test_a_refusal_is_one_plain_message(run, cell, cause):
    ran = run(cell)
    assert cause in ran.err and "Traceback" not in ran.out + ran.err and "itself failed" not in ran.err
    assert ran.passed and not ran.text


def test_the_notebooks_own_process_is_left_as_it_was(tmp_path):
    script = f"""
import gc, os, signal, sys
import numpy as np
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()

def state():
    random = np.random.get_state()[1].tolist()
    process = dict(os.environ), os.getcwd(), sys.path[:], signal.getsignal(signal.SIGINT), gc.isenabled()
    return process, set(shell.user_ns), np.geterr(), random

before, imported = state(), set(sys.modules)
shell.run_line_magic("load_ext", "reduction_lab")
shell.run_cell_magic("check", "--n 8", {TOTAL!r})
shell.run_cell_magic("check", "--n 8", {RACY!r})
assert state() == before
added = set(sys.modules) - imported
assert not [name for name in added if name.startswith(("numba", "llvmlite", "cuda", "triton"))]
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0 and "Correct" in ran.stdout and "race-global" in ran.stdout, ran.stderr
