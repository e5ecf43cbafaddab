"""The log against values worked out by hand, with no help from the CPU model."""

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.core.ptx import parser as ptx
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.tests.gpu.specimens import specimen


def records(plan, log, opcode, space):
    """The rows of the log that instructions of this kind made."""
    kernel = plan.launches[0].kernel
    program = ptx.parse(kernel.ptx, kernel.entry)
    sites = [i.site for i in program.instructions if (i.opcode, i.space) == (opcode, space)]
    return np.flatnonzero(np.isin(log.site, sites))


def test_thread_zero_stores_each_level_of_the_tree():
    plan = explore.plan("sequential", 64, 64, "float64", data="arange")
    log = gpu.run(plan).log
    stores = records(plan, log, "st", "shared")
    by_zero = stores[log.thread[stores] == 0]
    assert log.bits[by_zero].view("f8").tolist() == [0, 32, 96, 224, 480, 992, 2016]
    assert (log.address[stores] - log.address[by_zero[0]] == 8 * log.thread[stores]).all()


@pytest.mark.parametrize(("block", "grid", "shown"), [(32, 1, 0), ((4, 2, 4), (2, 3, 2), 9)])
def test_every_kind_of_access_is_logged(block, grid, shown):
    plan = specimen("every_access", 128 * 12, block, grid)
    run = gpu.run(plan, Shown(0, shown))
    log, threads = run.log, np.arange(32)
    assert run.result == run.recorded_result

    loads = records(plan, log, "ld", "global")
    assert log.bits[loads].tolist() == list(range(128 * shown + 1, 128 * shown + 129))
    assert log.part[loads].tolist() == [0, 1, 2, 3] * 32
    assert (np.diff(log.address[loads]) == 4).all()

    sums = log.bits[loads].reshape(32, 4).sum(axis=1)
    stores = records(plan, log, "st", "shared")
    assert log.bits[stores].tolist() == [v for t in threads for v in ([sums[t]] if t % 2 else [sums[t], 7])]

    tile = np.where(threads % 2, sums, 7)
    assert log.bits[records(plan, log, "ld", "generic")].tolist() == np.repeat(tile, 2).tolist()
    assert log.bits[records(plan, log, "shfl", "generic")].tolist() == (2 * tile[threads ^ 1]).tolist()

    atomics = records(plan, log, "atom", "global")
    assert log.part[atomics].tolist() == [0, 1] * 32
    found, added = log.bits[atomics].reshape(32, 2).T
    assert added.tolist() == (2 * tile[threads ^ 1]).tolist()
    assert len(set(found.tolist())) == 32


def test_the_log_grows_for_a_busy_thread():
    plan = specimen("lopsided", 50_000, 1024)
    log = gpu.run(plan).log
    assert set(log.thread.tolist()) == {3}
    assert np.array_equal(log.bits[records(plan, log, "ld", "global")], np.arange(1, 50_001))


def test_a_block_that_does_too_much_keeps_its_answer():
    run = gpu.run(specimen("lopsided", 2_200_000))
    assert (run.error, run.log) == ("", None)
    assert run.result % 2**32 == run.reference.expected % 2**32
