"""The live site, served under a sub-path with all else blocked. Each test starts Python at most twice."""

import re

import pytest
from PIL import Image

from reduction_lab.engine import explore
from reduction_lab.engine.teaching.lessons import lesson
from reduction_lab.tests.teaching.site.sites import built_and_hosted, needs_node

expect = pytest.importorskip("playwright.sync_api").expect

pytestmark = needs_node

JOBS = (
    "explore: sequential 128 values in blocks of 32",
    "explore: softmax 4 × 32 values in blocks of 32",
    "compare: Scan 16 values in blocks of 16",
    "clinic: int-shared-for-floats",
)


@pytest.fixture(scope="module")
def host(browser, tmp_path_factory):
    with built_and_hosted(tmp_path_factory.mktemp("host"), JOBS, "--live") as hosting:
        yield hosting


def type_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def has_sum(page, **settings):
    total = explore.run(**settings, backend="model").result
    expect(page.locator(".rl-result")).to_contain_text(f"Result {total:,.0f}")
    expect(page.locator("#view")).to_have_attribute("aria-busy", "false")


def test_recorded_runs_and_refusals_need_no_runtime(enter, page, host):
    enter("explore.html")
    page.get_by_label("Algorithm").select_option("softmax")
    expect(page.get_by_label("Array size")).to_have_value("4x32")
    expect(page.locator(".rl-origin")).to_contain_text("Recording")
    type_in(page, "Array size", "2^21")
    expect(page.locator("#notice")).to_contain_text("up to 1,048,576 (2^20) values. Get the app")
    expect(page.locator(".rl-player")).to_be_hidden()
    type_in(page, "Array size", "4x32")
    expect(page.locator(".rl-player")).to_be_visible()
    assert sum(host.sizes) < 1_000_000


def test_any_size_and_own_numbers_in_explore(enter, page, host):
    enter("explore.html")
    type_in(page, "Array size", "7,777")
    expect(page.locator("#progress")).to_be_visible()
    has_sum(page, n=7777, block=32)
    expect(page.locator(".rl-origin")).to_have_text("CPU model")
    assert sum(host.sizes) < 16_000_000

    page.get_by_role("button", name="Banks").click()
    expect(page.locator(".rl-player")).to_have_attribute("data-overlay", "banks")
    page.get_by_role("button", name="Values").click()
    type_in(page, "Block", "243")
    expect(page.locator(".rl-counts-key")).to_contain_text("Block 243")
    with page.expect_download() as png:
        page.get_by_role("button", name="Save PNG").click()
    assert Image.open(png.value.path()).width > 1600

    # The first of these would take many seconds.
    page.get_by_label("Block size").select_option("2")
    type_in(page, "Array size", "2^20")
    expect(page.locator("#progress progress[value]")).to_be_visible()
    type_in(page, "Array size", "9")
    has_sum(page, n=9, block=2)
    page.get_by_label("Type", exact=True).select_option("bfloat16")
    expect(page.locator("#notice")).to_contain_text("bfloat16 does not work in a browser")
    page.get_by_label("Type", exact=True).select_option("int32")

    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    page.get_by_label("Data").select_option("own")
    page.get_by_label("Type or paste numbers").fill("1234 -34 500")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".rl-result")).to_contain_text("Result 1700")
    table = {"name": "t.csv", "mimeType": "text/csv", "buffer": "a,<b>\n1,20\n3,40\n".encode("utf-16")}
    page.get_by_label("Or a CSV").set_input_files(table)
    page.get_by_label("Column").select_option("<b>")
    expect(page.locator(".rl-result")).to_contain_text("Result 60")
    assert "1234" not in page.url and all(url.startswith("blob:") for url in requests)

    page.go_back()
    page.go_back()
    expect(page).not_to_have_url(re.compile("own"))
    has_sum(page, n=9, block=2)
    page.goto(f"{host.site}explore.html?data=own&embed=player")
    expect(page.locator(".rl-result")).to_contain_text("Result 1700")


def test_a_lesson_at_a_new_size_from_its_link(enter, page):
    enter("clinic.html?lesson=missing-barrier&n=96&block=64")
    page.get_by_role("link", name="Skip").click()
    expect(page.get_by_label("Array size")).to_have_value("96")
    fault = lesson("missing-barrier", n=96, block=64, backend="model", show_block=None)
    expect(page.locator(".rl-heading").first).to_contain_text(f"Result {fault.result:,.0f}")
    expect(page.locator(".rl-finding").first).to_contain_text(fault.findings[0].headline)
    page.locator("#race").scroll_into_view_if_needed()
    expect(page.locator("#race .main-svg").first).to_be_visible()


def test_two_algorithms_of_different_families_in_an_embed(enter, page):
    enter("compare.html?left=up-sweep&right=kogge-stone&n=77&block=16&step=2&embed=player")
    expect(page.locator(".rl-player")).to_have_attribute("data-step", "2")
    expect(page.locator(".rl-verdict")).to_contain_text(["Correct", "Correct"])
    with page.expect_download() as svg:
        page.get_by_role("button", name="Save SVG").click()
    assert "array size 77" in svg.value.path().read_text(encoding="utf-8")
