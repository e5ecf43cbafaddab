"""The deck, read back with python-pptx."""

import io

import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

from reduction_lab.engine import explore
from reduction_lab.engine.export.formats import ExportOptions, render
from reduction_lab.engine.export.slide_shapes import segments


def deck(*reports, **options):
    return Presentation(io.BytesIO(render(reports, "pptx", ExportOptions(**options))))


def leaves(shapes):
    for shape in shapes:
        yield from leaves(shape.shapes) if shape.shape_type == MSO_SHAPE_TYPE.GROUP else [shape]


def text_boxes(slide):
    return [shape for shape in leaves(slide.shapes) if shape.shape_type != MSO_SHAPE_TYPE.FREEFORM]


def test_a_step_a_slide_with_its_caption_as_the_notes(small):
    presentation = deck(small, source=True)
    assert presentation.slide_width * 9 == presentation.slide_height * 16
    for number, (slide, step) in enumerate(zip(presentation.slides, small.story.steps, strict=True)):
        texts = [box.text for box in text_boxes(slide)]
        assert slide.shapes.title.text.startswith(f"{small.trace.title} · Step {number}")
        assert slide.notes_slide.notes_text_frame.text.splitlines()[0] == step.caption
        assert {step.caption, "CPU model", "written"} <= set(texts)
        assert small.trace.source.splitlines()[step.line - 1].strip() in texts
        assert any("array size 8 · 8 threads per block" in text for text in texts)
        assert not any("float32" in text or "seed" in text for text in texts)
        assert ("28" in texts) == (number >= 3)
        identifiers = slide.element.xpath("//p:cNvPr/@id")
        assert len(set(identifiers)) == len(identifiers)


@pytest.mark.parametrize("source", [False, True])
@pytest.mark.parametrize("block", [32, 1024])
def test_type_is_large_and_nothing_overlaps_or_leaves_the_slide(block, source):
    presentation = deck(explore.run(n=2 * block, block=block, backend="model"), step=2, source=source)
    (slide,) = presentation.slides
    boxes = text_boxes(slide)
    assert min(run.font.size.pt for box in boxes for run in box.text_frame.paragraphs[0].runs) >= 14
    places = [
        (b.left, b.top + b.height / 8, b.left + b.width, b.top + b.height * 7 / 8, b.text) for b in boxes
    ]
    for index, (left, top, right, bottom, text) in enumerate(places):
        assert (
            0 <= left < right <= presentation.slide_width and 0 <= top < bottom <= presentation.slide_height
        )
        others = places[:index]
        assert not [
            (text, o[4]) for o in others if o[0] < right and left < o[2] and o[1] < bottom and top < o[3]
        ]


def test_cells_stay_in_place(small):
    def middles(slide):
        """Of the numbers, by their text."""
        return {(b.text, b.left + b.width // 2, b.top) for b in text_boxes(slide) if b.text.isdigit()}

    first, *later = (middles(slide) for slide in deck(small).slides)
    assert len(first) >= 16 and all(first <= each for each in later)


def test_findings_are_on_their_slide_and_in_its_notes(fault, small):
    slides, finding = list(deck(fault, small).slides), fault.findings[0]
    assert len(slides) == len(fault.story.steps) + len(small.story.steps)
    assert finding.message in slides[finding.step].notes_slide.notes_text_frame.text
    assert any(finding.headline in box.text for box in text_boxes(slides[finding.step]))


def test_users_text_stays_text(hostile, markup):
    (slide,) = deck(hostile, step=4, source=True).slides
    assert markup in slide.shapes.title.text and markup in slide.notes_slide.notes_text_frame.text


def test_path_data_becomes_points():
    assert list(segments("M1,2H5V-1e-05Q1,2 3,4Z")) == [
        ("M", [(1, 2)]),
        ("L", [(5, 2)]),
        ("L", [(5, -1e-05)]),
        ("Q", [(1, 2), (3, 4)]),
        ("Z", []),
    ]
