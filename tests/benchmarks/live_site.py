"""The live site in Chromium: the runtime's transfer, the first computed picture, and each later one.

    python tests/benchmarks/live_site.py

One page of the site is built with --live, and served from this machine by a host that compresses nothing.
Each of the visits has a new browser, with an empty cache.
"""

import statistics
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from reduction_lab.tests.benchmarks.size_to_picture import STOPWATCH
from reduction_lab.tests.browser.serving import chromium
from reduction_lab.tests.teaching.site.sites import built_and_hosted

VISITS = 3
LATER_SIZES = (300, 7_777, 20_000, 33_333, 65_536)


def processor_seconds():
    """Of all the browser's processes. On a busy machine, this says more than the clock does."""
    family = psutil.Process().children(recursive=True)
    return sum(sum(each.cpu_times()[:2]) for each in family if "chrom" in each.name())


def seconds_to_picture(page, size):
    """On the clock, and of processor time."""
    field = page.get_by_label("Array size")
    field.fill(str(size))
    page.evaluate(STOPWATCH)
    before = processor_seconds()
    field.press("Enter")
    return page.evaluate("window.lap") / 1000, processor_seconds() - before


def visit(playwright, host):
    with chromium(playwright) as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{host.site}explore.html?block=256")
        page.locator(".rl-stage text").first.wait_for()
        host.sizes.clear()
        first = seconds_to_picture(page, 5_000)
        return sum(host.sizes), first, [seconds_to_picture(page, size) for size in LATER_SIZES]


def main():
    jobs = ["explore: sequential 20,000 values in blocks of 256"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        built_and_hosted(Path(scratch), jobs, "--live") as host,
        sync_playwright() as playwright,
    ):
        sizes, firsts, laters = zip(*(visit(playwright, host) for _ in range(VISITS)), strict=True)
    later = [seconds for each in laters for seconds in each]
    print(f"Transfer: {max(sizes) / 1e6:.1f} MB more (target: 16 MB)")
    for name, times, target in (("First picture", firsts, 8), ("Later pictures", later, 1)):
        clock, processor = map(statistics.median, zip(*times, strict=True))
        print(f"{name}: median {clock:.2f} s, and {processor:.2f} s of processor time (target: {target} s)")


if __name__ == "__main__":
    main()
