"""Several workers that share a batch of jobs."""

import queue
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

import psutil

from . import GIGABYTE, Worker

T = TypeVar("T")
MOST_WORKERS = 8


def room_for_workers() -> int:
    """One for each core that this process may use, as far as memory allows."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    return max(min(cores, psutil.virtual_memory().available // GIGABYTE, MOST_WORKERS), 1)


class Pool:
    """Leaving its `with` block drops the jobs that still wait, and stops the workers."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers, self._threads = workers, ThreadPoolExecutor(len(workers))
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in workers:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()

    def submit(self, job: Callable[..., T], *args: Any) -> Future[T]:
        """`job(worker, *args)`, in a thread, once a worker is free."""
        return self._threads.submit(self._lend, job, args)

    def _lend(self, job: Callable[..., T], args: tuple[Any, ...]) -> T:
        worker = self._idle.get()
        try:
            return job(worker, *args)
        finally:
            self._idle.put(worker)
