"""Building part of the site, reading it back, and serving it as the plainest of hosts would."""

import gzip
import json
import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from reduction_lab.engine.cli import main
from reduction_lab.engine.teaching.site import build
from reduction_lab.engine.teaching.site.build import all_jobs
from reduction_lab.engine.teaching.site.record import DATA

PATH = "/courses/gpu 101/lab/"
needs_node = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("npm")), reason="It needs Node.js."
)


def jobs_named(*names, backend="model", live=False):
    """Each name is a page's and a job's, as the progress shows them."""
    jobs = {f"{job.page}: {job.name}": job for job in all_jobs(backend, live)}
    assert set(names) <= set(jobs)
    return [job for name, job in jobs.items() if name in names]


def views_in(folder, page):
    """The settings of each, and its text with that of the runs that it names."""
    listed = re.search('id="site">(.*?)</script>', (folder / f"{page}.html").read_text(encoding="utf-8"))
    return [(settings, _text_in(folder, file)) for settings, file in json.loads(listed[1])["views"]]


def _text_in(folder, file):
    text = gzip.decompress((folder / file).read_bytes()).decode()
    return text + "".join(_text_in(folder, run) for run in re.findall(rf"{DATA}/\w+\.bin", text))


@contextmanager
def hosted(root):
    """Gives the base URL, and a list that gets the size of each file served. Nothing is compressed."""
    sizes = []

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, output):
            sizes.append(len(content := source.read()))
            output.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://localhost:{server.server_port}", sizes
        finally:
            server.shutdown()


@contextmanager
def built_and_hosted(root, names, *flags):
    """The command builds these jobs alone, and the site is served under a sub-path."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "all_jobs", lambda backend, live: jobs_named(*names, backend=backend, live=live))
        assert main(["export", "--site", f"{root}{PATH}", "--backend", "model", *flags]) == 0
    with hosted(root) as (url, sizes):
        yield SimpleNamespace(root=root, url=url, site=url + PATH.replace(" ", "%20"), sizes=sizes)
