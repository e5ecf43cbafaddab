import pickle

import pytest

from reduction_lab.engine.core.errors import InputError, addressing
from reduction_lab.engine.core.wording import Advice, Give, Message, Option

MESSAGE = Message("x--grid is odd.", Advice(" ", Give, Option("shared_bytes", "512"), "."))


@pytest.mark.parametrize(
    ("audience", "advice"),
    [
        ("command", " Give --shared-bytes 512."),
        ("python", " Give shared_bytes=512."),
        ("page", " Set “Shared bytes” 512."),
        ("exercise", ""),
    ],
)
def test_each_audience_words_the_setting_and_nothing_else(audience, advice):
    with pytest.raises(InputError) as refusal, addressing(audience):
        raise pickle.loads(pickle.dumps(InputError(MESSAGE, 3)))
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.message, error.line, error.settings) == (f"x--grid is odd.{advice}", 3, ("shared_bytes",))
