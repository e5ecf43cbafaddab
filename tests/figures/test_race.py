from reduction_lab.engine.core.trace.hazards import Touch
from reduction_lab.engine.figures.charts.race import first_race, race_figure, window
from reduction_lab.engine.teaching.lessons import lesson


def test_both_threads_read_0_and_one_write_is_lost():
    report = lesson("racy-accumulator", backend="model")
    figure = race_figure(report, first_race(report))
    boxes = [(note.y, note.text) for note in figure.layout.annotations if "line" in note.text]
    assert {lane for lane, text in boxes if "reads 0" in text} == {1, -1}
    assert {lane for lane, text in boxes if "writes 1" in text} == {1, -1}
    assert sum("lost" in text for _, text in boxes) == 1


def test_a_race_between_blocks_names_them():
    report = lesson("cross-block-race", backend="model", show_block=None)
    cell, *threads = race_figure(report, first_race(report), "dark").layout.yaxis.ticktext
    assert "v[0]" in cell and len(set(threads)) == 2 and all("of block" in thread for thread in threads)


def test_a_fix_has_no_race_to_draw():
    assert first_race(lesson("racy-accumulator", fixed=True, backend="model")) is None


def test_a_long_timeline_keeps_both_racing_accesses():
    timeline = [Touch(0, time % 2, "write", 1, time, racing=time in (5, 30)) for time in range(50)]
    assert window(timeline) == [4, 5, 6, 29, 30, 31]
