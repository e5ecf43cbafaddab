import shutil
import subprocess

import pytest


@pytest.fixture
def patched(tmp_path):
    """A file's bytes after `patch` has applied a diff to it."""
    if not shutil.which("patch"):
        pytest.skip("needs the patch command")

    def apply(saved, diff):
        file = tmp_path / "saved"
        file.write_bytes(saved)
        if diff:
            subprocess.run(
                ["patch", "--binary", "--fuzz=0", "--quiet", file], input=diff.encode(), check=True
            )
        return file.read_bytes()

    return apply
