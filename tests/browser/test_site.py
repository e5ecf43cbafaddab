"""Part of the static site, built by the command and served under a sub-path, with all else blocked."""

import re

import pytest

from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.tests.teaching.site.sites import built_and_hosted

expect = pytest.importorskip("playwright.sync_api").expect

JOBS = (
    "index: the first picture",
    "explore: sequential 128 values in blocks of 32",
    "explore: sequential 8 values in blocks of 8",
    "explore: blelloch 8 values in blocks of 8",
    "compare: Scan 16 values in blocks of 16",
    "clinic: symptoms",
    "clinic: int-shared-for-floats",
    "speed: the ladder",
    "tour: tree",
)
MOST_TRANSFER = 2_000_000


@pytest.fixture(scope="module")
def host(browser, tmp_path_factory):
    with built_and_hosted(tmp_path_factory.mktemp("host"), JOBS) as hosting:
        yield hosting


def at_step(page, step):
    expect(page.locator(".rl-player")).to_have_attribute("data-step", str(step))
    expect(page.locator(".rl-player .rl-stage svg").first).to_be_visible()


def shared(page, picture):
    """Its link and its snippet."""
    page.locator(f"#{picture} .site-share").click()
    fields = page.input_value("#share-link"), page.input_value("#share-snippet")
    page.keyboard.press("Escape")
    return fields


def test_settings_steps_back_and_reload(enter, page, host):
    enter()
    at_step(page, 1)
    assert len(host.sizes) <= 3 and sum(host.sizes) < MOST_TRANSFER  # the page, a run, the starter notebook
    page.get_by_role("link", name="Explore the algorithms").click()
    expect(page.locator(".rl-origin")).to_contain_text("Recording: CPU model")
    page.get_by_label("Step into block 3 of pass 0").click()
    expect(page.locator(".rl-counts-key")).to_contain_text("Block 3, one of 4")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(re.compile("show_block=3&step=1"))

    page.get_by_label("Array size").select_option(label="8")
    expect(page.get_by_label("Block size").locator("option:checked")).to_have_text("8")
    expect(page.get_by_label("Block size")).to_have_class("gave-way")
    page.get_by_label("Algorithm").select_option(label=CATALOGUE["blelloch"].title)
    expect(page.locator(".rl-side .rl-code")).to_contain_text("def blelloch")
    page.go_back()
    expect(page.locator(".rl-side .rl-code")).to_contain_text("def sequential")
    page.go_back()
    for _ in ("after Back", "after a reload"):
        expect(page.locator(".rl-counts-key")).to_contain_text("Block 3, one of 4")
        at_step(page, 1)
        page.reload()


def test_a_link_to_a_run_that_is_missing_shows_the_nearest_and_the_way_to_the_app(enter, page):
    enter("explore.html?n=10&dtype=<b>&step=2&utm_source=mail")
    at_step(page, 2)
    expect(page.locator("#notice")).to_contain_text("no run with n = 10, dtype = <b>,")
    expect(page.get_by_label("Array size").locator("option:checked")).to_have_text("8")
    page.locator("#notice a").click()
    expect(page.locator("#app")).to_be_in_viewport()


def test_a_picture_is_linked_and_embedded_at_its_step(enter, page, host):
    enter("compare.html?left=blelloch&right=kogge-stone&step=2")
    at_step(page, 2)
    page.get_by_label("Next step").click()
    link, snippet = shared(page, "player")
    page.goto(link)
    at_step(page, 3)
    expect(page.locator(".rl-heading > b")).to_have_text(
        [CATALOGUE[name].title for name in ("blelloch", "kogge-stone")]
    )

    (host.root / "blog.html").write_text(f'<link rel="icon" href="data:,">{snippet}', encoding="utf-8")
    page.goto(f"{host.url}/blog.html")
    frame = page.frame_locator("iframe")
    at_step(frame, 3)
    expect(frame.locator(".site-header")).to_be_hidden()
    expect(frame.locator(".rl-origin").first).to_contain_text("Recording")
    frame.get_by_label("Next step").click()
    at_step(frame, 4)


def test_an_embedded_lesson_offers_its_fix_within_a_narrow_frame(enter, page):
    page.set_viewport_size({"width": 700, "height": 700})
    enter("clinic.html?lesson=int-shared-for-floats&stage=reveal&embed=player")
    fault, fix = (page.locator(".rl-run").nth(side).locator(".rl-picture") for side in (0, 1))
    expect(fault).to_be_in_viewport(ratio=1)
    page.get_by_role("radio", name="Fix:").check()
    expect(fix).to_be_visible()
    expect(fix).to_be_in_viewport(ratio=1)
    expect(fault).to_be_hidden()


def test_a_lesson_from_its_symptom_on_a_dark_phone(enter, page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.emulate_media(color_scheme="dark")
    enter("clinic.html")
    page.get_by_role("link", name="It's right on my test data").click()
    page.wait_for_url(re.compile("symptom=data"))
    page.locator("#causes").get_by_role("link", name="Floats in an integer array").click()
    page.get_by_role("link", name="A number that is too small").click()
    expect(page.locator(".site-verdict:visible")).to_contain_text("Well predicted")
    page.get_by_label("Schedule").select_option(label="Warps reversed")
    expect(page.locator("#player figcaption")).to_contain_text("Warps reversed")
    expect(page.locator(".rl-player.phone .rl-verdict")).to_contain_text(["Wrong", "Correct"])
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 20, 28)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_speed_draws_its_first_chart_within_the_budget(enter, page, host):
    enter("speed.html?n=4194304")
    expect(page.locator("#ladder .gtitle")).to_contain_text("2²² values")
    expect(page.locator("#ladder")).to_contain_text("Recording: NVIDIA")
    assert sum(host.sizes) < MOST_TRANSFER


def test_the_tour_keeps_its_step_until_it_moves_on(enter, page):
    enter("tour.html?stop=tree&show=watch&step=2")
    at_step(page, 2)
    assert shared(page, "tour")[0].endswith("stop=tree&show=watch&step=2")
    page.get_by_role("button", name="Reveal the answer").click()
    page.wait_for_url(re.compile("show=answer$"))


def test_a_run_that_does_not_arrive_leaves_the_page_as_it_was(enter, page):
    enter("explore.html")
    at_step(page, 0)
    page.route("**/*.bin", lambda route: route.fulfill(status=404, body="Not found"))
    page.get_by_label("Array size").select_option(label="8")
    expect(page.locator("#notice")).to_contain_text("could not be loaded")
    expect(page.get_by_label("Array size").locator("option:checked")).to_have_text("128")
