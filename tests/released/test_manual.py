"""The manual's links lead somewhere, and its examples print what it says."""

import re
import shlex
from pathlib import Path

import pytest

from reduction_lab.engine import check
from reduction_lab.engine.cli import main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "code", text_of(page), flags=re.DOTALL)
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("page", ["README.md", "docs/your-kernel.md"])
def test_the_first_example_prints_what_is_shown(page, capsys, monkeypatch):
    command, *shown = re.search(r"```console\n\$ (.*?)```", text_of(ROOT / page), re.DOTALL)[1].splitlines()
    monkeypatch.chdir(ROOT)
    assert main([*shlex.split(command)[1:], "--backend", "model"]) == 1
    printed = " ".join(capsys.readouterr().out.split())
    assert [line for line in shown if line.strip() != "..." and " ".join(line.split()) not in printed] == []


def test_the_architecture_follows_its_kernel_with_real_values():
    page, source = text_of(ROOT / "docs/architecture.md"), text_of(ROOT / "docs/examples/sum4.cu")
    report = check(source, backend="model")
    assert source.partition("int main")[0] in page
    assert f"with {len(report.trace.events)} events" in page and report.trace.computes in page
    for step in report.to_json()["steps"]:
        assert f"| {', '.join(f'{cell:g}' for cell in step['shared'])} | {step['caption']} |" in page
