"""A task's file: what is refused, and the data that it gives."""

import pytest

from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.core.problems.framing import Framing
from reduction_lab.engine.teaching.workshop import served

SIZES = "block = 64; n = [100]; "
SUM = f'op = "sum"; {SIZES}'


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f"{SUM}tre = true", "no key 'tre'. Did you mean tree?"),
        (f'{SUM}tree = "true"', "tree must be true or false"),
        (f'op = "Sum"; {SIZES}', "Did you mean sum?"),
        (f"op = sum; {SIZES}", "not TOML.*line 1"),
        (SIZES, "Say what to compute"),
        (f'{SUM}reference = "right.py"', "op or reference, not both"),
        (f'reference = "absent.py"; {SIZES}', "Cannot read .*absent.py"),
        (f'reference = "right.py"; {SIZES}', "The reference failed .* IndexError"),
        ('op = "sum"; block = 64', "Give the sizes"),
        ('op = "sum"; n = [5]', "Give the threads"),
        ('op = "sum"; block = 64; n = []', "n is an empty list"),
        ('op = "sum"; block = 64; n = [0]', "n must be a whole number above 0"),
        ('op = "sum"; block = 64; n = [1e3]', "n must be a size"),
        ('op = "sum"; block = 64; n = [5000000]', "takes up to 4,194,304"),
        ('op = "sum"; block = 2048; n = [5]', "at most 1,024 threads"),
        (f'{SUM}result = "partial"', "Did you mean partials?"),
        (f'op = "variance"; result = "partials"; {SIZES}', "cannot be combined into a variance"),
        (f'{SUM}per = "row"', "needs sizes such as"),
        (f'op = "histogram"; data = "signed"; {SIZES}', "none for the -"),
        (f'{SUM}dtype = "int32"; data = "uniform"', "int32 cannot hold"),
        (f"{SUM}[limits]; barrier = 3", "Did you mean barriers?"),
        (f"{SUM}[limits]; tree = true", "go above its first"),
        (f'{SUM}[limits]; depth = "open(n)"', "formula of n, block and blocks"),
        (f'{SUM}[[edit]]; code = "a"; remark = "b"', "must stand in the starter"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(task_of, text, says):
    with pytest.raises(InputError, match=f"task.toml: .*{says}"):
        task_of(text, "x[1000]")


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize(
    "op", [name for name, each in problems().items() if each.inputs == 1 and not each.layouts]
)
def test_the_seed_decides_the_answers(task_of, op, dtype):
    def answers(seed):
        trials = task_of(f'op = "{op}"; {SIZES}seed = {seed}').trials
        trials = [trial for trial in trials if trial.data.fits(dtype)]
        return [Framing().reference(problems()[op], [t.data.values(t.n, dtype)]).expected for t in trials]

    assert answers(1) == answers(1) != answers(2)


def test_without_a_seed_each_reading_draws_one(task_of):
    assert len({task_of(SUM).seed for _ in range(3)}) > 1


def test_a_served_task_cannot_take_a_stops_name(tmp_path, monkeypatch):
    monkeypatch.setenv(served.VARIABLE, "")
    for name in ("tree", "week 3"):
        (tmp_path / f"{name}.toml").write_text(SUM.replace("; ", "\n"))
    assert [*served.serve([str(tmp_path / "week 3.toml")])] == ["week-3"]
    with pytest.raises(InputError, match="already has a stop called tree"):
        served.serve([str(tmp_path / "tree.toml")])
