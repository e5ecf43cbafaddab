"""The function `reference` of a user's own file. The file is run as it is, so it never comes from a page."""

import sys
from contextlib import redirect_stdout
from functools import lru_cache, wraps
from typing import Any

from ..compiler import limits
from ..core.errors import InputError
from ..core.files import read_bytes
from ..core.problems.user_reference import Function


def reference_in(file: str) -> Function:
    """What the file prints goes to standard error, so that --json stays one object."""
    return _defined(read_bytes(file, limits.FILE_BYTES, "a reference"), file)


@lru_cache(maxsize=8)
def _defined(text: bytes, file: str) -> Function:
    names: dict[str, Any] = {"__name__": "reference", "__file__": file}
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(text, file, "exec"), names)
    except (Exception, SystemExit) as error:
        raise InputError(f"The reference {file} cannot be run: {type(error).__name__}: {error}") from None
    if not callable(function := names.get("reference")):
        raise InputError(f"{file} must define reference(*inputs), which returns the right output.")

    @wraps(function)
    def quiet(*inputs: Any) -> Any:
        with redirect_stdout(sys.stderr):
            return function(*inputs)

    return quiet
