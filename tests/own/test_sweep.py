from functools import partial

import pytest

from reduction_lab.engine import own

sweep = partial(own.sweep, backend="model", seconds=120)
TREE = """__global__ void k(const float* in, float* out, int n) {
    __shared__ CELL tile[8];
    int t = threadIdx.x, i = blockIdx.x * 8 + t;
    tile[t] = i < n ? in[i] : 0;
    for (int h = 4; h; h /= 2) { __syncthreads(); if (t < h) tile[t] = JOIN; }
    if (t == 0) STORE;
}"""
RIGHT = {"CELL": "float", "JOIN": "tile[t] + tile[t + h]", "STORE": "out[blockIdx.x] = tile[0]"}


def tree(**changes):
    text = TREE
    for word, code in (RIGHT | changes).items():
        text = text.replace(word, code)
    return text


@pytest.mark.parametrize(
    ("changes", "n", "data", "kind"),
    [
        ({"JOIN": "fmaxf(tile[t], tile[t + h])"}, 1, "digits", "wrong-result"),
        ({"STORE": "*out += tile[0] + 0 * blockIdx.x"}, 9, "digits", "race-global"),
        ({"JOIN": "tile[t] + (t + h == 6 ? 0 : tile[t + h])"}, 7, "digits", "wrong-result"),
    ],
)
def test_the_smallest_failing_input_is_found(changes, n, data, kind):
    swept = sweep(tree(**changes), n=6 if n == 7 else 8, block=8)
    assert (swept.smallest.n, swept.smallest.data, swept.smallest.kinds[0]) == (n, data, kind)
    assert (swept.exit_status, swept.report.trace.n) == (1, n)


def test_a_correct_kernel_survives_every_kind_of_input():
    swept = sweep(tree(), n=16, block=8)
    assert (swept.exit_status, swept.smallest, swept.report.trace.n) == (0, None, 16)
    assert {trial.data for trial in swept.trials} == {"digits", "negative", "uniform"}
    assert {1, 7, 9} <= {trial.n for trial in swept.trials}
    assert max(trial.grid for trial in swept.trials) > 2


def test_an_atomic_max_is_not_blamed_for_where_the_host_starts_it():
    source = (
        "__global__ void k(int* x, int* out, int n) { if (threadIdx.x < n) atomicMax(out, x[threadIdx.x]); }"
    )
    assert sweep(source, n=8, block=8).exit_status == 0


def test_the_users_own_failing_launch_is_reported_where_nothing_smaller_fails():
    swept = sweep(tree(), n=20, block=8, grid=2)
    assert (swept.exit_status, swept.smallest.kinds) == (1, ("wrong-result",))


@pytest.mark.parametrize(
    "source",
    [
        tree() + "\nint main() { const int N = 32; k<<<N / 8, 8>>>(a, b, N); }",
        "@cuda.jit\ndef k(x, out):\n    if cuda.grid(1) < x.size:\n"
        "        cuda.atomic.add(out, 0, x[cuda.grid(1)])\nN = 32\na = np.ones(N)\nk[len(a) // 8, 8](a, b)",
    ],
    ids=["cuda", "numba"],
)
def test_a_grid_that_the_host_rounds_down_is_caught(source):
    swept = sweep(source, n=32, block=8)
    assert (swept.smallest.n, swept.smallest.grid, swept.smallest.kinds) == (1, 0, ("host-call",))


def test_a_sweep_out_of_time_is_not_a_pass():
    swept = sweep(tree(), n=16, block=8, seconds=1e-9)
    assert (swept.exit_status, swept.complete) == (2, False)
    assert "did not finish" in swept.summary
