"""Many turns of a loop at once must give the bits that one turn at a time gives."""

import numpy as np
import pytest

from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.model.machine import executor
from reduction_lab.engine.backends.model.schedule import Schedule
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.tests.backends.model.plans import plan_of

pytest.importorskip("numba_cuda")
EACH = "for (int i = threadIdx.x; i < n; i += blockDim.x)"
LOOPS = {
    "sum": f"float a = 0; {EACH} a += in[i]; out[threadIdx.x] = a;",
    "in double": f"double a = 0; {EACH} a += in[i]; out[threadIdx.x] = a;",
    "squares": f"float a = 0; {EACH} a += in[i] * in[i]; out[threadIdx.x] = a;",
    "in place": f"{EACH} out[threadIdx.x] += in[i];",
    "scan": f"float a = 0; {EACH} out[i] = a += in[i];",
    "argmax": f"float m = 0; int at = 0; {EACH} if (in[i] > m) m = in[i], at = i; out[threadIdx.x] = at;",
    "differences": f"float last = 0; {EACH} {{ float x = in[i]; out[i] = x - last; last = x; }}",
    "kahan": f"float a = 0, c = 0; {EACH} {{ float y = in[i] - c, t = a + y; c = t - a - y; a = t; }} "
    "out[threadIdx.x] = a;",
}
ONE_BY_ONE = {
    "reads what it stored": f"{EACH} out[i] = in[i] + out[i / 2];",
    "overlapping stores": "for (int i = 0; i < n - 1; i++) { out[i + 1] = -in[i]; out[i / 2] = in[i]; }",
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", LOOPS | ONE_BY_ONE)
def test_hurried_turns_give_the_same_bits(name, threads, monkeypatch):
    hurried, run_turns = [], executor.run_turns
    monkeypatch.setattr(executor, "_LONG", 2)
    monkeypatch.setattr(
        executor, "run_turns", lambda *given: hurried.append(run_turns(*given)) or hurried[-1]
    )
    values = np.random.default_rng(0).normal(size=400 * threads + 1).astype(np.float32)
    plan = plan_of((LOOPS | ONE_BY_ONE)[name], values, block=threads)
    assert model.answer(plan) == model.run(plan, Shown(-1), Schedule()).result
    assert any(hurried) == (name in LOOPS)
