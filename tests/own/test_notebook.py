import nbclient
import nbformat
import pytest

from reduction_lab.engine.core.errors import InputError


def test_the_example_notebook_runs_and_shows_its_findings_inline(request, monkeypatch):
    monkeypatch.setenv("NUMBA_ENABLE_CUDASIM", "1")  # as many who have no GPU do
    notebook = nbformat.read(request.config.rootpath / "docs" / "example.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300, kernel_name="python3").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output["data"] for output in outputs if "text/html" in output.get("data", {})]
    assert len(shown) == 5 and all("<iframe" in data["text/html"] for data in shown)
    assert "line 14: race-shared" in shown[2]["text/plain"]
    assert "smallest input that failed is n = 1" in shown[4]["text/plain"]
    assert any("0 True" in output.get("text", "") for output in outputs)


def test_a_function_brings_its_helpers_and_constants_and_keeps_its_lines(check):
    import numpy as np
    from numba import cuda
    from numba import float32 as cell

    size, padding = (8,), np.float32(-np.inf)

    @cuda.jit(device=True)
    def larger(a, b):
        return max(a, b)

    join = larger

    @cuda.jit
    def unguarded(x, out):
        tile = cuda.shared.array(size, cell)
        t = cuda.threadIdx.x
        tile[t] = x[t] if t < x.size else padding
        cuda.syncthreads()
        out[0] = join(out[0], tile[t])

    report = check(unguarded, n=5, block=8, op="max")
    assert report.findings[0].kind == "race-global"
    assert report.findings[0].line == unguarded.py_func.__code__.co_firstlineno + 6


@pytest.mark.parametrize("thing", [3, eval("lambda x: x")])
def test_what_has_no_source_is_refused(thing, check):
    with pytest.raises(InputError, match="source"):
        check(thing, n=1, block=1)
