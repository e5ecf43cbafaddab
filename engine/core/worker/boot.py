"""The script that a worker process starts as. It imports nothing of ours until it knows where we are."""

import importlib
import importlib.util
import os
import pickle
import signal
import sys
from importlib.machinery import ModuleSpec


def main() -> None:
    # Ctrl-C in a terminal reaches the whole process group. The parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    # The pipes move to private descriptors, where no print or kernel printf can write into them.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    name, package, folders, sys.path[:] = pickle.load(jobs)
    # The parent's copy of the package, which need not be installed, nor be the installed one.
    root = ModuleSpec(package.partition(".")[0], None, is_package=True)
    root.submodule_search_locations = folders
    sys.modules[root.name] = importlib.util.module_from_spec(root)
    importlib.import_module(f"{package}.child").serve(name, jobs, replies)


if __name__ == "__main__":
    main()
