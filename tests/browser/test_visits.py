"""What a page keeps while the reader is on another, and when the theme changes."""

import re
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from reduction_lab.engine import explore
from reduction_lab.engine.core.trace.file import save
from reduction_lab.tests.browser.serving import PATIENCE

BACKGROUNDS = """colour => {
  const charts = [...document.querySelectorAll(".stPlotlyChart .js-plotly-plot")];
  return charts.length === 4 && charts.every((chart) => chart.layout.paper_bgcolor === colour);
}"""


def idle(page):
    page.locator('[data-test-script-state="notRunning"]').wait_for()


def go_to(page, title):
    idle(page)
    page.get_by_role("link", name=title, exact=True).first.click()
    expect(page).to_have_title(re.compile(f"^{title}"))
    idle(page)


def link_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def test_settings_and_the_players_place_survive_a_visit_and_charts_follow_the_theme(visit):
    page = visit("/?block=16&overlay=warps")
    page.locator(".rl-player .textpoint").first.wait_for()
    page.evaluate("history.replaceState({}, '', '?block=16&overlay=banks&step=1')")
    size = page.get_by_role("textbox", name="Array size")
    size.fill("40")
    size.press("Enter")
    expect(page.locator(".rl-result")).to_contain_text(
        f"Result {explore.run(n=40, backend='model').result:g}"
    )
    idle(page)
    page.get_by_role("slider", name="Step").fill("2")
    expect(page).to_have_url(re.compile("step=2"))
    left = link_of(page)
    assert left == {"n": "40", "block": "16", "overlay": "banks", "step": "2"}

    go_to(page, "Speed")
    page.wait_for_function(BACKGROUNDS, arg="#ffffff")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(BACKGROUNDS, arg="#0f141c")

    go_to(page, "Explore")
    expect(size).to_have_value("40")
    expect(page.locator(".rl-player")).to_have_attribute("data-step", "2")
    assert link_of(page) == left
    page.go_back()
    expect(page).to_have_title(re.compile("^Speed"))


def test_the_sizes_of_speed_and_compare_survive_a_visit(visit):
    page = visit("/compare")
    page.get_by_text("2²⁶ values").click()
    expect(page.get_by_text("sum of 67,108,864 float32 values")).to_be_visible()
    go_to(page, "Speed")
    size = page.get_by_role("combobox", name="Array size")
    size.click()
    page.get_by_role("option", name="2²⁴").click()
    expect(page).to_have_url(re.compile("n=16777216"))
    go_to(page, "Compare")
    expect(page.get_by_role("radio", name="2²⁶ values")).to_be_checked()
    go_to(page, "Speed")
    expect(page.locator(".st-key-ladder")).to_contain_text("2²⁴ values")

    page.set_viewport_size({"width": 390, "height": 844})
    bars = page.locator(".rl-speed-bars").first.locator("i")
    expect(bars.first).to_be_visible()
    boxes = [bar.bounding_box() for bar in bars.all()]
    assert boxes[0]["width"] < boxes[1]["width"] < boxes[3]["width"]
    assert max(box["x"] + box["width"] for box in boxes) <= 390


class SlowLine:
    """Stands between a page and its server, and can hold back what the server says."""

    def __init__(self, page):
        self.held = None
        page.route_web_socket("**/_stcore/stream", self.connect)

    def connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self.relay)

    def relay(self, message):
        (self.socket.send if self.held is None else self.held.append)(message)

    @contextmanager
    def holding(self):
        self.held = []
        yield
        while self.held:
            self.socket.send(self.held.pop(0))
        self.held = None

    def holds(self, kind):
        return any(ForwardMsg.FromString(message).HasField(kind) for message in self.held)


def test_back_during_a_run_leaves_forward_working(page, visit):
    line = SlowLine(page)
    visit("/clinic")
    go_to(page, "Your kernel")
    entries = page.evaluate("history.length")
    with line.holding():
        page.get_by_role("button", name="Check", exact=True).click()
        deadline = time.monotonic() + PATIENCE
        while not line.holds("navigation"):
            assert time.monotonic() < deadline
            page.wait_for_timeout(20)
        page.go_back()
    expect(page.get_by_role("heading", name="Possible causes")).to_be_visible()
    assert page.evaluate("history.length") == entries
    page.go_forward()
    expect(page).to_have_title(re.compile("^Your kernel"))
    go_to(page, "Bug clinic")
    expect(page).to_have_url(re.compile("/clinic$"))


def test_an_upload_and_a_saved_run_survive_a_visit_and_the_controls_describe_them(visit, tmp_path):
    table = {"name": "t.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,20\n2,30\n3,40\n"}
    page = visit("/?data=own&n=99")
    result, size = page.locator(".rl-result").first, page.get_by_role("textbox", name="Array size")
    page.get_by_role("textbox", name="Type or paste numbers").fill("5 6")
    page.keyboard.press("Control+Enter")
    expect(result).to_contain_text("Result 11")
    page.get_by_test_id("stExpander").locator("input[type=file]").set_input_files(table)
    page.get_by_role("combobox", name="Column").click()
    page.get_by_role("option", name="b", exact=True).click()
    expect(result).to_contain_text("Result 90")

    go_to(page, "Workshop")
    go_to(page, "Explore")
    expect(result).to_contain_text("Result 90")
    expect(size).to_have_value("3")
    page.get_by_role("button", name="Remove").click()
    expect(result).to_contain_text("Result 11")

    saved = explore.run("first-add", 8, 4, "int32", "max", "arange", backend="model")
    save(saved.trace, tmp_path / "run.rltrace")
    page.get_by_role("button", name="Saved runs").click()
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(tmp_path / "run.rltrace")
    expect(result).to_contain_text("Result 7")
    go_to(page, "Workshop")
    go_to(page, "Explore")
    shown = {
        "Array size": "8",
        "Block size": "4",
        "Algorithm": saved.trace.title,
        "Type": "int32",
        "Operation": "max",
    }
    page.get_by_role("button", name="More settings").click()
    for label, value in shown.items():
        expect(page.get_by_role("textbox", name=label)).to_have_value(value)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Saved runs").click()
    page.get_by_role("button", name="Remove").click()
    expect(result).to_contain_text("Result 11")
    page.keyboard.press("Escape")
    idle(page)
    page.get_by_role("button", name="More settings").click()
    page.get_by_role("combobox", name="Data").click()
    page.get_by_role("option", name="0, 1, 2, ... n-1").click()
    expect(result).to_contain_text("Result 4851")
    expect(size).to_have_value("99")
