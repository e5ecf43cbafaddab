"""The process in which a front end runs the program."""

import pickle
import sys
from importlib import import_module
from pathlib import Path

from ..core.errors import LabError
from .calls import Unfinished
from .device import Device
from .journal import Journal


def main() -> None:
    folder = Path(sys.argv[1])
    program, seconds = pickle.loads((folder / "request").read_bytes())
    journal = Journal(folder / "journal")
    try:
        status = import_module(f".{program.front_end}", __package__).run(program, Device(journal, seconds))
    except LabError as error:
        journal.add(("unfinished", str(error)))
        status = 2
    except Unfinished:
        status = 2
    sys.exit(status)


if __name__ == "__main__":
    main()
