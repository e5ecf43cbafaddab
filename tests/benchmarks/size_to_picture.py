"""From a new array size on Explore to its picture in Chromium, on the CPU model, beside an older commit.

    python tests/benchmarks/size_to_picture.py [COMMIT]

Both apps are served at once, and take turns in one Chromium, so that they meet the same load. The time runs
from the Enter key going down to the first frame painted after the new run's picture is drawn. Every size is
new, so no result comes from a cache.
"""

import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import sync_playwright

from reduction_lab.tests.benchmarks.older import RELEASED, checked_out
from reduction_lab.tests.browser.serving import APP, chromium, served

BLOCKS = (32, 256, 1024)
FIRST_SIZE = 20_000
WARM_UPS = 2
CHANGES = 12

STOPWATCH = """() => {
  const old = document.querySelector(".rl-player");
  const drawn = () => !old.isConnected && document.querySelector(".rl-player .rl-stage text");
  window.lap = new Promise((resolve) => addEventListener("keydown", (event) => {
    const painted = () => setTimeout(() => resolve(performance.now() - event.timeStamp));
    const look = () => (drawn() ? painted() : requestAnimationFrame(look));
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
}"""


def lap(page, size):
    field = page.get_by_role("textbox", name="Array size")
    field.fill(str(size))
    page.wait_for_timeout(100)
    page.evaluate(STOPWATCH)
    field.press("Enter")
    milliseconds = page.evaluate("window.lap")
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.wait_for_timeout(400)
    return milliseconds


def main(commit=RELEASED):
    with ExitStack() as stack:
        browser = chromium(stack.enter_context(sync_playwright()))
        apps = (stack.enter_context(checked_out(commit)) / "app.py", APP)
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in apps]
        urls = [stack.enter_context(served(app, folder)) for app, folder in zip(apps, folders, strict=True)]
        pages = [browser.new_page(viewport={"width": 1280, "height": 720}) for _ in apps]
        print(f"Milliseconds, median of {CHANGES}. The target is a ratio of 0.5.\n")
        print(f"| threads per block | {commit} | now | ratio |\n|--:|--:|--:|--:|")
        for block in BLOCKS:
            for page, url in zip(pages, urls, strict=True):
                page.goto(f"{url}/?n={FIRST_SIZE}&block={block}")
                page.locator(".rl-player .textpoint").first.wait_for(timeout=120_000)
            sizes = [FIRST_SIZE + 37 * change for change in range(1, WARM_UPS + CHANGES + 1)]
            laps = [[lap(page, size) for page in pages] for size in sizes][WARM_UPS:]
            before, now = map(statistics.median, zip(*laps, strict=True))
            print(f"| {block:,} | {before:.0f} | {now:.0f} | {now / before:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
