"""The site's pip line and starter notebook lead to the wheel that it serves."""

import json
import zipfile
from urllib.request import urlretrieve

import pytest

from reduction_lab.tests.teaching.site.sites import built_and_hosted

expect = pytest.importorskip("playwright.sync_api").expect

JOBS = ("index: the first picture",)


def install_line_of_the_notebook(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == "starter.ipynb"
    return json.loads(download.value.path().read_text())["cells"][1]["source"][0].strip()


def test_a_site_that_was_given_no_address_finds_its_own(page, tmp_path):
    with built_and_hosted(tmp_path, JOBS) as host:
        page.goto(f"{host.site}index.html?step=2#app")
        expect(page.locator("#starter[href^=blob]")).to_be_visible()
        line = page.inner_text("#app pre").splitlines()[0]
        assert line == f"pip install {host.site}reduction_lab-0.1.0-py3-none-any.whl"
        assert install_line_of_the_notebook(page) == line.replace("pip install", "%pip install -q")
        wheel, _ = urlretrieve(line.split()[-1], tmp_path / "fetched.whl")
        assert "reduction_lab/app.py" in zipfile.ZipFile(wheel).namelist()
        assert not page.get_by_role("link", name="Open in Colab").count()


def test_given_addresses_are_used_and_a_rebuild_replaces_them(page, tmp_path):
    with built_and_hosted(tmp_path, JOBS):
        pass
    flags = (
        "--address",
        "https://example.org/a&b/",
        "--colab",
        "https://github.com/us/lab/blob/nb/starter.ipynb",
    )
    with built_and_hosted(tmp_path, JOBS, *flags) as host:
        page.goto(host.site)
        wheel = "https://example.org/a%26b/reduction_lab-0.1.0-py3-none-any.whl"
        expect(page.locator("#wheel")).to_have_text(wheel)
        assert install_line_of_the_notebook(page) == f"%pip install -q {wheel}"
        link = page.get_by_role("link", name="Open in Colab").get_attribute("href")
        assert link == "https://colab.research.google.com/github/us/lab/blob/nb/starter.ipynb"
