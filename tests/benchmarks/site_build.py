"""The site's build time, its size, and the transfer before each page's first picture.

    python tests/benchmarks/site_build.py [FOLDER]

The command builds the whole site. Chromium then opens each page with an empty cache, from a host that
compresses nothing, and every byte that was served until the picture is drawn counts.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from reduction_lab.tests.browser.serving import chromium
from reduction_lab.tests.teaching.site.sites import hosted

FIRST_PICTURES = (
    "index.html",
    "explore.html",
    "compare.html",
    "clinic.html?lesson=missing-barrier&stage=reveal",
    "speed.html",
    "tour.html?stop=tree&show=watch",
)


def transfers(folder):
    with hosted(folder) as (url, sizes), sync_playwright() as playwright:
        browser = chromium(playwright)
        for path in FIRST_PICTURES:
            sizes.clear()
            with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
                page.goto(f"{url}/{path}")
                page.locator(".rl-stage svg, .main-svg").first.wait_for()
            yield path, sum(sizes)


def measure(folder):
    started = time.perf_counter()
    command = [sys.executable, "-m", "reduction_lab.engine.cli", "export", "--site", str(folder)]
    subprocess.run(command, check=True)
    seconds, cpu = time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    sizes = [file.stat().st_size for file in folder.rglob("*") if file.is_file()]
    print(f"Build: {seconds:.0f} s, and {cpu:.0f} s of CPU (target: 240 s on 2 cores)")
    print(f"Size: {sum(sizes) / 1e6:.1f} MB in {len(sizes):,} files (target: 100 MB)")
    for path, size in transfers(folder):
        print(f"First picture of {path}: {size / 1e6:.2f} MB (target: 2 MB)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
