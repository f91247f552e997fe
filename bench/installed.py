"""Finds and runs the peers, which are optional installs outside the repository."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from bench.client import expect
from bench.daemon import PROJECT

DRIVERS = Path(__file__).with_name("peers")
PYTHON = os.environ.get("ROBOSOLVE_PEER_PYTHON", sys.executable)
# These two hold a current OpenBLAS to the kernels of an older processor.
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}


def peer_file(name: str) -> Path | None:
    folders = os.environ.get("ROBOSOLVE_PEERS", str(PROJECT.parent / "shared" / "peers"))
    paths = (Path(folder, name).resolve() for folder in folders.split(":"))
    return next((path for path in paths if path.is_file()), None)


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, env=ENVIRONMENT).returncode == 0


def python_runs(statement: str) -> bool:
    return succeeds(PYTHON, "-c", statement)


def run(command: Sequence[object], folder: Path, text: str = "") -> tuple[str, str]:
    """Returns the command's stdout and stderr, given `text` as its stdin."""
    done = subprocess.run([str(word) for word in command], cwd=folder, env=ENVIRONMENT, input=text,
                          capture_output=True, text=True)
    expect(done.returncode == 0, f"{command[0]} failed: {(done.stdout + done.stderr)[-1000:]}")
    return done.stdout, done.stderr
