"""A small process that outlives the command, to end its program if the command is killed or hung up on.

It is started as a script, with the program's process id and the run's temporary folder. The command writes
one byte to it when the program has ended.
"""

import shutil
import sys
from contextlib import suppress


def main() -> None:
    if sys.stdin.buffer.read(1):
        return
    import psutil

    with suppress(psutil.Error):
        program = psutil.Process(int(sys.argv[1]))
        if any(sys.argv[2] in word for word in program.cmdline()):  # its id may have passed to another
            for process in (program, *program.children(recursive=True)):
                with suppress(psutil.Error):
                    process.kill()
    shutil.rmtree(sys.argv[2], ignore_errors=True)


if __name__ == "__main__":
    main()
