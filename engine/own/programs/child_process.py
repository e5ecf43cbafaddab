"""The process in which a front end runs the program."""

import os
import pickle
import signal
import sys
from importlib import import_module
from pathlib import Path

from ...core.errors import LabError
from ...core.trace.journal import Ended, Journal, StopReason
from .calls import Unfinished
from .full_disk import LastWords, is_full_disk


def main() -> None:
    last_words = LastWords(Path(sys.argv[1]))
    journal = Journal(Path(sys.argv[1]), last_words.end_with)
    program, wishes = pickle.loads(bytes.fromhex(sys.argv[2]))
    try:
        from .device import Device  # here, so that a broken installation is not taken for a failing program

        status = import_module(f".{program.front_end}", __package__).run(program, Device(journal, wishes))
    except Unfinished:
        return
    except LabError as error:
        journal.add(StopReason(str(error)))
    except Exception as error:  # the program's own are the front end's to catch
        if isinstance(error, OSError) and is_full_disk(error):
            last_words.end_with(error)
        journal.add(
            StopReason(f"Reduction Lab itself failed ({type(error).__name__}: {error}). Please report it.")
        )
        if os.environ.get("REDUCTION_LAB_DEBUG"):
            raise
    except KeyboardInterrupt:
        journal.add(Ended(signal.SIGINT.value))
    except SystemExit:
        journal.add(Ended())
        raise
    else:
        journal.add(Ended(max(-status, 0)))
        sys.exit(max(status, 0))


if __name__ == "__main__":
    main()
