"""One lesson from its symptom to its fix, as a reader would go."""

import re

from playwright.sync_api import expect


def test_from_symptom_to_fix(visit):
    page = visit("/clinic")
    page.get_by_text("It's right in the emulator").click()
    page.get_by_role("button", name="256 threads, one +=").click()
    expect(page.locator(".rl-code")).to_contain_text("cells[w] += one")
    expect(page.locator(".rl-player")).to_have_count(0)

    page.get_by_role("button", name="Exactly 16").click()
    expect(page.get_by_text("Not this time.").locator("xpath=ancestor::p")).to_contain_text(
        "happened: exactly 1."
    )
    page.go_back()
    page.get_by_role("button", name="Exactly 1", exact=True).click()
    expect(page.locator(".st-key-lesson-verdict")).to_contain_text(
        "After seeing the run, you chose: exactly 1"
    )
    fault, fix = page.locator(".rl-run").nth(0), page.locator(".rl-run").nth(1)
    expect(fault.locator(".rl-result")).to_contain_text(re.compile(r"Wrong.*Result 1\s*Reference 256"))
    expect(fix.locator(".rl-result")).to_contain_text(re.compile(r"Correct.*Result 256"))
    expect(fault.locator(".rl-line.lit")).to_contain_text("cells[w] += one")
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")
    expect(page.locator(".st-key-race")).to_contain_text("✗ lost · line 13")

    page.get_by_role("button", name="Next step").click()
    expect(page.locator(".rl-player")).to_have_attribute("data-step", "2")
    page.get_by_role("button", name="Show me").first.click()
    expect(page.locator(".rl-player")).to_have_attribute("data-step", "1")

    page.get_by_role("button", name="One thread at a time: 256").click()
    expect(fault.locator(".rl-result")).to_contain_text(re.compile(r"only by luck.*Result 256"))
    expect(page).to_have_url(re.compile("lesson=racy-accumulator.*schedule=one-at-a-time"))

    page.get_by_role("link", name="Workshop").click()
    page.locator(".ws-tour").wait_for()
    page.get_by_role("link", name="Bug clinic").click()
    expect(fault.locator(".rl-result")).to_contain_text(re.compile(r"only by luck.*Result 256"))

    expect(page.locator(".rl-difference .added")).to_contain_text("cuda.atomic.add(cells, w, one)")
    page.get_by_role("tab", name="CUDA C++").click()
    expect(page.get_by_text("atomicAdd")).to_be_visible()

    expect(page.locator(".st-key-runs-fault")).to_contain_text("Wrong in 200 of 200 runs")

    page.get_by_role("button", name="Next: Blocks").click()
    expect(page.get_by_text("768 values of int32")).to_be_visible()
    page.get_by_role("button", name="Symptoms").click()
    expect(page.get_by_role("button", name="Trusting a warp").first).to_be_visible()


def test_a_link_opens_a_lesson_and_names_what_is_wrong_with_it(visit):
    page = visit("/clinic?lesson=short-shared-size&stage=reveal&data=ones&block=7")
    expect(page.get_by_test_id("stAlert").first).to_contain_text("block='7'")
    expect(page.locator(".rl-result").first).to_contain_text(re.compile(r"Result 32\s*Reference 64"))
    page.set_viewport_size({"width": 390, "height": 844})
    assert (
        page.locator(".rl-player").bounding_box()["y"] < page.locator(".st-key-controls").bounding_box()["y"]
    )
    page = visit("/clinic?lesson=nope")
    expect(page.get_by_test_id("stAlert").first).to_contain_text("lesson='nope'")
    expect(page.get_by_text("Possible causes")).to_be_visible()
