"""`check --fix` and `report.fix`, as a user meets them."""

import pickle
import shutil
import subprocess

import pytest

from reduction_lab.engine import check, run
from reduction_lab.engine.own.fix import search
from reduction_lab.engine.own.fix.offer import find_fix_at_launch

TREE = """\
__global__ void total(const float *x, float *out, int n) {
\textern __shared__ float cell[];
\tint t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
\tcell[t] = i < n ? x[i] : 0;
\tfor (int gap = blockDim.x / 2; gap > 0; gap /= 2)
\t\tif (t < gap) cell[t] += cell[t + gap];  // <b>größe</b>
\tif (t == 0) out[blockIdx.x] = cell[0];
}"""
SOUND = TREE.replace("if (t < gap)", "{ __syncthreads(); if (t < gap)").replace("gap];", "gap]; }")
SMALL = {"n": 20, "block": 8, "backend": "model", "seconds": 60}
ARGS = "--n 20 --block 8 --backend model --seconds 60".split()


def test_the_whole_output_is_a_patch_for_the_file_as_it_was_saved(command, tmp_path):
    file, saved = tmp_path / "my kernel.cu", ("\ufeff" + TREE.replace("\n", "\r\n")).encode()
    file.write_bytes(saved)
    outcome = command("check", file, *ARGS, "--shared-bytes", 0, "--fix")
    assert outcome.status == 1 and file.read_bytes() == saved
    assert outcome.out.index("oob-shared") < outcome.out.index("Add to the command: --shared-bytes 32")
    if shutil.which("patch"):
        subprocess.run(["patch", "--quiet", file], input=outcome.out.encode(), check=True)
        assert file.read_bytes().count(b"\r\n") == file.read_bytes().count(b"\n")
        assert command("check", file, *ARGS, "--shared-bytes", 32, "--json").json["verdict"] == "correct"


def test_json_has_no_fix_for_a_correct_kernel(command, tmp_path):
    (file := tmp_path / "k.cu").write_text(SOUND, encoding="utf-8")
    outcome = command("check", file, *ARGS, "--fix", "--json")
    assert (outcome.status, outcome.json["fix"]) == (0, None)


def test_json_gives_the_fix_as_the_findings_advice(command, tmp_path):
    (file := tmp_path / "k.cu").write_text(SOUND, encoding="utf-8")
    document = command("check", file, *ARGS, "--shared-bytes", 8, "--fix", "--json").json
    fix = document["fix"]
    assert (fix["source"], fix["options"]) == (SOUND, ["--shared-bytes", "32"])
    assert document["findings"][0]["message"].endswith(fix["summary"])


def test_a_notebook_gets_the_fix_when_it_asks():
    report = check(TREE, **SMALL)
    assert not report.sought
    fix = report.fix
    assert fix is report.fix and fix.is_fully_tested and fix.verified and fix.report.verdict == "correct"
    assert report.findings[0].advice == fix.summary
    assert "+\t\t__syncthreads();" in repr(fix)
    assert "&lt;b&gt;größe" in fix._repr_html_() and "<b>größe" not in fix._repr_html_()
    assert pickle.loads(pickle.dumps(report)).fix.diff == fix.diff


def test_a_run_of_our_own_has_no_fix():
    assert run(algorithm="sequential", n=8, block=8, backend="model").fix is None


def test_the_quick_call_claims_only_the_launch():
    fix = find_fix_at_launch(TREE, **SMALL).fix
    assert not fix.is_fully_tested and "have not been tried" in fix.evidence


def test_with_no_problem_only_the_hazard_is_gone():
    fix = find_fix_at_launch(TREE, op="none", **SMALL).fix
    assert (fix.verified, fix.report.verdict) == (False, "unverified")
    assert "Its answer is unverified." in fix.evidence


def test_it_stops_at_its_limit_and_says_so(monkeypatch):
    monkeypatch.setattr(search, "MOST_CANDIDATES", 2)
    fix_result = find_fix_at_launch(SOUND.replace("+= cell", "+= 2 * cell"), op="sum", **SMALL)
    assert (fix_result.fix, fix_result.tried) == (None, 2)
    assert fix_result.why_not.startswith("No fix was found. The search tried 2 changes, and none")


@pytest.mark.parametrize(
    ("fault", "settings", "expected"),
    [
        # More threads would hide this one, and more shared bytes the next.
        (
            (
                "cell[t] = i < n ? x[i] : 0;",
                "cell[t] = 0; for (; i < n; i += gridDim.x * blockDim.x) cell[t] = x[i];",
            ),
            {"grid": 1},
            "cell[t] += x[i]",
        ),
        (("if (t < gap) ", ""), {"shared_bytes": 32}, "if (t < gap) "),
    ],
)
def test_no_launch_hides_a_fault(fault, settings, expected):
    fix = find_fix_at_launch(SOUND.replace(*fault), **SMALL, **settings).fix
    assert expected in fix.source and not fix.settings


def test_an_exercises_last_hint_passes_it(command, tmp_path):
    (answer := tmp_path / "answer.py").write_text(command("exercise", "one-total").out, encoding="utf-8")
    marked = command("exercise", "one-total", answer, "--fix", "--json", "--backend", "model")
    fix = marked.json["fix"]
    assert marked.status == 1 and not fix["options"] and "+        cuda.atomic.add(total, 0, " in fix["diff"]
    answer.write_text(fix["source"], encoding="utf-8")
    assert command("exercise", "one-total", answer, "--backend", "model").status == 0
