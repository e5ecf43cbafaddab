"""`export --site` loses nothing that is in its folder, and refuses before the long build."""

from pathlib import Path

import pytest

from reduction_lab.engine.teaching.site import folder
from reduction_lab.engine.teaching.site.record import DATA, Made


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def write_site(text):
    made = Made()
    made.store(text)
    folder.write(
        folder.prepare("www", ["index.html"]),
        {"index.html": folder.sealed(text.encode(), "index.html")},
        made.files,
    )
    return {f"www/{name}" for name in (*made.files, "index.html")}


def test_a_rebuild_replaces_the_old_site_and_keeps_all_else():
    write_site("old")
    others = {"www/notes.html": b"mine", f"www/{DATA}/0123456789abcdef.bin": b"mine too"}
    for name, content in others.items():
        Path(name).write_bytes(content)
    ours = write_site("new")
    assert set(contents()) == ours | set(others) and others.items() <= contents().items()
    assert contents()["www/index.html"].startswith(b"new")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--site theirs", "theirs/speed.html would be lost"),
        ("--site www", "www/index.html would be lost"),
        ("--site theirs/speed.html", "is a file, not a folder"),
        ("--site theirs/speed.html/below", "not a directory"),
        ("--site new -o a.html", "not allowed with"),
        ("--site new --n 8", "--n does not go with --site"),
        ("--site new --workshop", "--workshop does not go with --site"),
        ("--site new --repository javascript:go()", "not a public web address"),
        ("--site new --repository https://me:secret@example.org", "not a public web address"),
        ("--site mine", "mine/starter.ipynb would be lost"),
        ("--site new --address example.org", "not a public web address"),
        ("--site new --address https://example.org/lab/index.html", "that of its folder"),
        ("--site new --address https://example.org --colab https://example.org/a.ipynb", "GitHub only"),
        ("--site new --colab https://github.com/a/b/blob/c/starter.ipynb", "--address too"),
        ("--address https://example.org -o a.html", "goes with --site"),
        ("--repository https://example.org -o a.html", "goes with --site"),
    ],
)
def test_a_refusal_names_its_cause_and_touches_nothing(command, words, cause):
    write_site("old")
    Path("www/index.html").write_bytes(b"edited " + Path("www/index.html").read_bytes())
    Path("theirs").mkdir()
    Path("theirs/speed.html").write_text("theirs")
    Path("mine").mkdir()
    Path("mine/starter.ipynb").write_text("{}")
    before = contents()
    status, out, err = command("export", *words.split(), "--backend", "model")
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err and "secret" not in err
    assert contents() == before and not Path("new").exists()
