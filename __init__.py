"""Reduction Lab. Its functions are in `reduction_lab.engine`. This file is for `%load_ext reduction_lab`."""


def load_ipython_extension(shell: object) -> None:
    from reduction_lab.engine.cli.notebook.magics import register

    register(shell)
