"""The ways in which a call of the host code can go wrong."""

from ...analysis.findings.finding import Finding
from ...core.trace.journal import HostCall


def host_finding(
    kind: str, call: HostCall, headline: str, what: str, advice: str, host: tuple[HostCall, ...] = ()
) -> Finding:
    """A finding on a line of the host code. It belongs to no launch."""
    return Finding(kind, call.line, headline, what, advice, launch=None, file=call.file, host=host)


class CallFailed(Exception):
    """It would fail on a GPU too. The finding is made already: the front end only tells the program."""

    def __init__(self, error: str, why: str) -> None:
        super().__init__(why)
        self.error = error
        """The runtime's name for it, such as `cudaErrorInvalidValue`."""


class NotReady(CallFailed):
    """The answer to a question about work that the host has not waited for. It is no error of the program."""

    def __init__(self) -> None:
        super().__init__("cudaErrorNotReady", "The device is still busy.")


class Unfinished(BaseException):
    """The program needs something that is not modelled. No `except Exception` of its own may hide that."""
