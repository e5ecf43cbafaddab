"""What holds for every problem."""

import pickle

import pytest

from reduction_lab.engine.core.problems import problems


@pytest.mark.parametrize("name", problems())
def test_a_problem_can_be_sent_to_the_process_that_drives_the_gpu(name):
    assert pickle.loads(pickle.dumps(problems()[name])).name == name
