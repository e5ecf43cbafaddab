"""One server and one Chromium for all the browser tests."""

import pytest

from reduction_lab.tests.browser.serving import APP, PATIENCE, chromium, served

sync_api = pytest.importorskip("playwright.sync_api")

PATIENCE_MS = PATIENCE * 1000


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The app's base URL."""
    with served(APP, tmp_path_factory.mktemp("server")) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with sync_api.sync_playwright() as playwright:
        try:
            launched = chromium(playwright)
        except FileNotFoundError as missing:
            pytest.skip(str(missing))
        sync_api.expect.set_options(timeout=PATIENCE_MS)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A 1280x720 page. A script error, or a request that leaves this machine, fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    context.close()
    assert not errors
    assert not [
        url for url in requests if not url.startswith(("http://localhost:", "blob:", "data:", "file:"))
    ]


@pytest.fixture
def visit(server, page):
    """Open a path of the app, and wait until its script has run without an exception."""

    def open_path(path="/"):
        page.goto(server + path)
        page.locator('[data-testid="stMain"] [data-testid="stElementContainer"]').first.wait_for(
            state="attached"
        )
        page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
        assert not page.locator('[data-testid="stException"]').all_inner_texts()
        return page

    return open_path


@pytest.fixture
def enter(host, page):
    """Opens a path of the static site `host`. A request outside it is blocked, and fails the test."""
    strays = []
    allowed = host.site, f"{host.url}/blog.html", "blob:"
    page.context.route(
        lambda url: not url.startswith(allowed),
        lambda route: (strays.append(route.request.url), route.abort()),
    )
    host.sizes.clear()
    yield lambda path="": page.goto(host.site + path)
    assert not strays
