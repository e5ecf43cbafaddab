"""The live site in Chromium: the runtime's transfer, the first computed picture, and each later one.

    python tests/benchmarks/live_site.py

One page of the site is built with --live, and served from this machine by a host that compresses nothing.
Each of the visits has a new browser, with an empty cache.
"""

import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from reduction_lab.tests.benchmarks.size_to_picture import STOPWATCH
from reduction_lab.tests.browser.serving import chromium
from reduction_lab.tests.teaching.site.sites import built_and_hosted

VISITS = 3
LATER_SIZES = (300, 7_777, 20_000, 33_333, 65_536)


def seconds_to_picture(page, size):
    field = page.get_by_label("Array size")
    field.fill(str(size))
    page.evaluate(STOPWATCH)
    field.press("Enter")
    return page.evaluate("window.lap") / 1000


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
    print(f"First picture: median {statistics.median(firsts):.1f} s, slowest {max(firsts):.1f} (target: 8 s)")
    print(f"Later pictures: median {statistics.median(later):.2f} s, slowest {max(later):.2f} (target: 1 s)")


if __name__ == "__main__":
    main()
