"""How much memory this process holds."""


def resident_bytes() -> int:
    """0 in a browser, which has no psutil and sets a limit of its own."""
    try:
        import psutil
    except ImportError:
        return 0
    return psutil.Process().memory_info().rss
