"""Every format, opened by a reader of its own."""

import io
import json
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence
from pypdf import PdfReader

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.errors import InputError, LabError
from reduction_lab.engine.export import formats, gif
from reduction_lab.engine.export.charts import chart_picture
from reduction_lab.engine.export.formats import ExportOptions, render
from reduction_lab.engine.export.offline import inline_html
from reduction_lab.engine.figures.canvas.palette import PALETTES
from reduction_lab.engine.figures.sheets import still

SVG = "{http://www.w3.org/2000/svg}"


def svg_texts(content):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(content).iter(f"{SVG}text")]


def mask(image, colour, theme="light"):
    return (np.asarray(image.convert("RGB")) == ImageColor.getrgb(PALETTES[theme][colour])).all(axis=2)


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def test_svg_is_paths_and_text(small):
    content = render([small], "svg", ExportOptions(step=2, source=True))
    tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(content).iter()}
    assert tags == {"svg", "title", "rect", "path", "text", "tspan"}
    texts = svg_texts(content)
    assert {small.trace.title, "CPU model", "written", "Result 28 · correct", "Step 2"} <= set(texts)
    assert {small.story.steps[2].caption, "shared[t] += shared[t + stride]", "12", "16"} <= set(texts)
    assert any("array size 8 · 8 threads per block" in text for text in texts)
    assert "28" not in texts and "28" in svg_texts(render([small], "svg"))
    assert b'class="lit"' in content and b'class="lit"' not in render([small], "svg", ExportOptions(step=2))


@pytest.mark.parametrize(
    ("size", "theme", "width", "dpi"), [("slide", "light", 1920, 144), ("print", "dark", 2100, 300)]
)
def test_png_has_its_size_and_its_cells(small, size, theme, width, dpi):
    image = Image.open(io.BytesIO(render([small], "png", ExportOptions(step=1, size=size, theme=theme))))
    assert (image.format, image.width, round(image.info["dpi"][0])) == ("PNG", width, dpi)
    assert size == "print" or image.height == 1080
    background = mask(image, "background", theme)
    assert (
        background[:10].all()
        and background[-10:].all()
        and background[:, :10].all()
        and background[:, -10:].all()
    )
    assert mask(image, "text", theme)[:100].sum() > 1000, "the title is drawn"
    scene, area = still.step_sheet([small], [small.trace.title], still.Design(wide=size == "slide"), 1)
    written, scale = mask(image, "written", theme), width / area.width
    targets = {flight.target for flight in scene.flights}
    assert len(targets) == 4
    assert all(written[round(box.middle * scale), round((box.x + 5) * scale)] for box in targets)


def test_pdf_is_one_page_of_vectors_and_text(fault, tmp_path):
    content = render([fault], "pdf", ExportOptions(size="print", source=True))
    (page,) = PdfReader(io.BytesIO(content)).pages
    assert page.mediabox.width == 7 * 72 and not page.images
    text = page.extract_text()
    for wanted in (
        fault.trace.title,
        "CPU model",
        "written",
        "cuda.syncthreads()",
        fault.findings[0].headline,
    ):
        assert wanted in text
    if not shutil.which("pdftoppm"):
        pytest.skip("No pdftoppm to draw the page.")
    drawn = subprocess.run(["pdftoppm", "-png", "-r", "60"], input=content, capture_output=True, check=True)
    assert mask(Image.open(io.BytesIO(drawn.stdout)), "written").sum() > 300


def test_gif_moves_the_values_and_rests_on_every_step(small, monkeypatch):
    monkeypatch.setattr(formats, "GIF_WIDTH", 640)
    shares = []
    image = Image.open(io.BytesIO(render([small], "gif", progress=lambda share, _: shares.append(share))))
    frames = [(frame.convert("RGB"), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]
    rests = [index for index, (_, duration) in enumerate(frames) if duration >= gif.REST_MS]
    assert (image.size, image.info["loop"], len(rests)) == ((640, 360), 0, len(small.story.steps))
    assert shares == sorted(shares) and len(set(shares)) > len(rests)
    assert all(mask(frame, "background")[0].all() for frame, _ in frames)
    # In step 1 the amber cells 4 to 7 cross to cells 0 to 3, which turn blue only when they have landed.
    travel = [frame for frame, _ in frames[rests[0] + 1 : rests[1] - 1]]
    edges = [np.nonzero(mask(frame, "partner")[:300])[1].min() for frame in travel]
    assert edges == sorted(edges, reverse=True) and len(set(edges)) > 8
    assert mask(frames[rests[1]][0], "written").sum() > 5 * mask(travel[0], "written").sum()


def test_a_long_animation_has_a_frame_a_step(small, monkeypatch):
    monkeypatch.setattr(formats, "GIF_WIDTH", 320)
    monkeypatch.setattr(gif, "MOST_FRAMES", 12)
    assert Image.open(io.BytesIO(render([small], "gif"))).n_frames == len(small.story.steps)


def test_the_offline_page_holds_all_that_it_needs(fault):
    page = Page(render([fault], "html").decode())
    assert [a for _, a in page.elements if "src" in a or not a.get("href", "data:").startswith("data:")] == []
    assert {fault.trace.title, "CPU model", fault.findings[0].what} <= set(page.texts)
    payload = json.loads(next(text for text in page.texts if text.startswith('{"payload"')))["payload"]
    assert [step["caption"] for step in payload["runs"][0]["steps"]] == [s.caption for s in fault.story.steps]
    assert payload["start"] == fault.findings[0].step


def test_an_offline_pair_says_its_settings_once_and_shows_what_differs(small):
    other = explore.run("interleaved-strided", n=8, block=8, data="arange", backend="model")
    page = Page(render([small, other], "html").decode())
    assert any(text.startswith("array size 8 · 8 threads per block · data arange") for text in page.texts)
    assert {"rl-line removed", "rl-line added", "rl-table"} <= {a.get("class") for _, a in page.elements}


def test_a_notebook_output_is_small_and_has_plain_text_too(fault):
    output = inline_html(fault)
    outer = Page(output)
    assert [tag for tag, _ in outer.elements] == ["div", "pre", "iframe"] and outer.texts == [repr(fault)]
    assert fault.findings[0].what in Page(outer.elements[-1][1]["srcdoc"]).texts
    assert len(output) < 1_000_000


def test_users_text_stays_text(hostile, markup):
    assert any(markup in text for text in svg_texts(render([hostile], "svg", ExportOptions(source=True))))
    assert "onerror" in PdfReader(io.BytesIO(render([hostile], "pdf"))).pages[0].extract_text()
    output = Page(inline_html(hostile).encode().decode())
    for page in (Page(render([hostile], "html").decode()), output, Page(output.elements[-1][1]["srcdoc"])):
        assert "img" not in {tag for tag, _ in page.elements}
        assert any(markup in text for text in page.texts)


CHART = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="99999" height="99999" onload="x()">'
    '<rect width="800" height="450" fill="white"/><text x="20" y="40">2²⁸ values</text>'
    '<g onclick="x()"><image href="{}" width="800" height="450"/><script>x()</script></g></svg>'
)


def test_a_chart_from_the_browser_keeps_only_shapes_and_text(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    chart = CHART.format(tmp_path / "red.png")
    svg, png, pdf = (chart_picture(chart, (800, 450), kind, "slide") for kind in ("svg", "png", "pdf"))
    assert svg_texts(svg) == ["2²⁸ values"] and b"x()" not in svg and b"red.png" not in svg
    image = Image.open(io.BytesIO(png))
    assert image.size == (1920, 1080) and mask(image, "background")[200:].all()
    assert "values" in PdfReader(io.BytesIO(pdf)).pages[0].extract_text()


@pytest.mark.parametrize("svg", ["", "<svg", "<html/>", '<!DOCTYPE svg [<!ENTITY a "a">]>' + CHART])
def test_what_is_no_chart_is_refused(svg):
    with pytest.raises(InputError, match="could not draw"):
        chart_picture(svg, (800, 450), "png", "slide")


def test_a_missing_package_is_named_with_its_command(small, monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda module: None)
    with pytest.raises(LabError, match="pip install python-pptx"):
        render([small], "pptx")
    assert svg_texts(render([small], "svg"))


@pytest.mark.parametrize(("name", "n"), [("online-softmax", "2x4"), ("histogram", 20)])
def test_stacks_phases_and_queues_go_into_every_format(name, n):
    report = explore.run(name, n=n, block=4, backend="model")
    for kind in formats.FORMATS:
        assert len(render([report], kind, ExportOptions(step=len(report.story.steps) - 1))) > 1000
    page = render([report], "html").decode()
    assert f"<th>Additions</th><td>{report.trace.totals.additions}</td>" in page
    assert '<div class="rl-vector"' in page


def test_an_exported_page_does_not_say_why_this_machine_used_no_gpu(small):
    origin = replace(small.trace.origin, note="No NVIDIA driver is installed.")
    page = render([Report(replace(small.trace, origin=origin))], "html").decode()
    assert "CPU model" in page and "NVIDIA driver" not in page
