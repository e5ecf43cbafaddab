"""The command `check` inside a notebook: the magics `%%check` and `%check`."""
