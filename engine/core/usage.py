"""How much processor time and memory this process has used. A browser can tell neither exactly."""

import sys
import time

IN_BROWSER = sys.platform == "emscripten"


def processor_time() -> float:
    """Seconds that this thread has run. In a browser nothing else runs, so the wall clock will do."""
    return time.perf_counter() if IN_BROWSER else time.thread_time()


def memory_in_use() -> int:
    """Bytes that this process holds; 0 in a browser, which sets a limit of its own."""
    if IN_BROWSER:
        return 0
    import psutil

    return psutil.Process().memory_info().rss
