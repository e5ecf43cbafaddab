"""Explore and one stop of the Workshop, in Firefox."""

import shutil

import pytest

from reduction_lab.tests.browser.firefox import firefox

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
BACKSPACE, ENTER = "\ue003", "\ue007"


@pytest.mark.skipif(not PROGRAM, reason="Firefox is not installed")
def test_explore_and_a_workshop_stop(server, tmp_path):
    with firefox(PROGRAM, tmp_path) as window:
        window.send("SetWindowRect", width=1280, height=810)
        window.send("Navigate", url=f"{server}/?data=arange")
        window.find(".rl-result", "Result 8128")
        window.type('input[aria-label="Array size"]', f"{BACKSPACE * 3}32{ENTER}")
        window.find(".rl-result", "Result 496")
        window.find('[data-test-script-state="notRunning"] .rl-player .textpoint', "31")
        window.click('.rl-player [aria-label="Next step"]')
        window.find('.rl-player[data-step="1"] .textpoint', "46")
        window.find(".rl-line.lit", "shared[t + stride]")

        window.send("Navigate", url=f"{server}/workshop?stop=tree")
        window.click(".ws-choice", "4 rounds")
        window.click(".ws-next", "Run it and watch")
        window.find(".ws-player .rl-caption", "Stride 8")
        window.click(".ws-next", "Reveal the answer")
        window.find(".ws-answer", "You predicted it")
