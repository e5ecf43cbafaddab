"""Run the site's jobs in worker processes, and write what they made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...backends import gpu
from ...core.errors import InputError
from ...core.worker import Worker
from ...core.worker.pool import Pool, room_for_workers
from ...figures.assets import plotly_path
from ...kernels import CATALOGUE
from . import downloads, folder
from .downloads import Addresses
from .frame import page_html
from .live import bundle
from .pages import compare
from .pages.catalogue import PAGES
from .record import Job, Machine, Made

Progress = Callable[[float, str], object]


@dataclass(frozen=True)
class Built:
    folder: Path
    views: int
    size: int
    """In bytes."""


def all_jobs(backend: str = "auto", live: bool = False) -> list[Job]:
    device = None if backend == "model" else gpu.find_device()
    if backend == "gpu" and isinstance(device, gpu.Absent):
        raise InputError(f"No GPU can be used. {device.reason} {device.fix}")
    machine = (
        Machine(backend, device.name, live) if isinstance(device, gpu.Device) else Machine("model", live=live)
    )
    return [job for page in PAGES for job in page.jobs(machine)]


def build(
    name: str | Path,
    jobs: Sequence[Job],
    addresses: Addresses | None = None,
    progress: Progress | None = None,
    live: bool = False,
) -> Built:
    """Write the site into the folder `name`.

    A `live` site also carries the engine, and needs jobs that were made for one.
    """
    addresses = addresses or Addresses()
    target = folder.prepare(name, [*downloads.names(), *(page.file for page in PAGES)])
    data = Made()
    runtime = bundle.stored(live_bundle(progress), data) if live else None
    done = list(zip(jobs, _run(jobs, progress), strict=True))
    data.files |= {file: content for _, made in done for file, content in made.files.items()}
    plotly = data.store(plotly_path().read_text(encoding="utf-8"))
    views = {
        page: [view for job, made in done if job.page == page.name for view in made.views] for page in PAGES
    }
    pages = downloads.files(addresses) | {
        page.file: folder.sealed(page_html(page, views[page], plotly, addresses, runtime).encode(), page.file)
        for page in PAGES
    }
    folder.write(target, pages, data.files)
    return Built(target, sum(map(len, views.values())), sum(map(len, (data.files | pages).values())))


def live_bundle(progress: Progress | None = None) -> bundle.Bundle:
    report = progress or (lambda fraction, text: None)
    report(0, "Fetching Pyodide and NumPy")
    times = {name: compare.time_of(each, Machine("model")) for name, each in CATALOGUE.items()}
    sources = bundle.from_sources(times)
    report(0, "Trying the engine under Pyodide")
    return bundle.precompiled(sources)


def _run(jobs: Sequence[Job], progress: Progress | None) -> list[Made]:
    made: dict[Job, Made] = {}
    with Pool([Worker("site builder") for _ in range(room_for_workers())]) as pool:
        for batch in (*([job] for job in jobs if job.alone), [job for job in jobs if not job.alone]):
            for job, result in [(job, pool.submit(_perform, job)) for job in batch]:
                if progress:
                    progress(len(made) / len(jobs), f"{job.page}: {job.name}")
                made[job] = result.result()
    return [made[job] for job in jobs]


def _perform(worker: Worker, job: Job) -> Made:
    return worker.call(job.make, seconds=None)
