"""The profile on Your kernel, and the same explanation on the other pages."""

from pathlib import Path

from reduction_lab.tests.browser.own_page import editor_of, expect, press

SLOW = Path(__file__).parents[1] / "cases" / "slow"


def test_a_correct_kernel_gets_its_limit_and_a_built_in_kernel_that_avoids_it(visit):
    page = visit("/your_kernel")
    editor_of(page).fill((SLOW / "value-per-thread.cu").read_text())
    press(page, "Check")
    profile = page.locator(".rl-profile")
    expect(profile).to_contain_text("Estimate: about 120 µs on an H100")
    expect(profile).to_contain_text("Atomics, on line 11")
    profile.get_by_text("Show the kernel grid-stride").click()
    expect(profile.get_by_text("grid_stride")).to_be_visible()


def test_the_lesson_on_uncoalesced_loads_opens_on_the_memory_overlay(visit):
    page = visit("/clinic?lesson=uncoalesced-loads&stage=reveal")
    expect(page.locator(".rl-player")).to_have_attribute("data-overlay", "memory")
    expect(page.locator(".rl-player")).to_contain_text("32 sectors")
    expect(page.locator(".rl-limits").first).to_contain_text("Uncoalesced access")
