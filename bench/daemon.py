"""The benchmark's own daemon: on loopback, with default settings and the run log on."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.client import HOST, Client, Failure, Reply, Request, expect, get
from bench.process import Process

PROJECT = Path(__file__).resolve().parent.parent
EXECUTABLE = PROJECT / "build" / "robosolve"
START_TIMEOUT_S = 60


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Under build/, since /tmp is often memory, where commits would cost nothing."""
    with TemporaryDirectory(prefix="bench-", dir=EXECUTABLE.parent) as name:
        yield Path(name)


@dataclass(frozen=True)
class Daemon:
    process: Process
    port: int
    ready_seconds: float

    def send(self, request: Request) -> Reply:
        with closing(Client(self.port)) as client:
            return client.send(request)

    def metric(self, name: str, label: str = "") -> float:
        """The sum of the metric's samples that have this label."""
        lines = self.send(get("/metrics")).body.decode().splitlines()
        values = [float(line.split()[-1]) for line in lines
                  if re.match(rf"robosolve_{name}[{{ ]", line) and label in line]
        expect(values, f"there is no metric {name}")
        return sum(values)


def announced_port(process: Process, log: Path) -> int:
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on http://[\d.]+:(\d+)\s", log.read_text()):
            return int(found[1])
        time.sleep(0.001)
    raise Failure(f"the daemon did not start: {log.read_text()}")


@contextmanager
def serve(workers: int | None = None, data: Path | None = None,
          flags: Sequence[str] = ()) -> Iterator[Daemon]:
    """Runs a daemon, by default on an empty data directory."""
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        log = folder / "log"
        command = [str(EXECUTABLE), "serve", "--listen", f"{HOST}:0",
                   "--data", str(data or folder / "data"), *flags]
        if workers:
            command += ["--workers", str(workers)]
        # Without what the user's shell and bench/run set, it starts as it does by default.
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("ROBOSOLVE_") and not name.endswith("_NUM_THREADS")}
        start = time.perf_counter()
        process = Process(command, env=environment, stderr=stack.enter_context(log.open("w")))
        stack.callback(process.stop)
        port = announced_port(process, log)
        with closing(Client(port)) as client:
            client.send(get("/readyz"))
        daemon = Daemon(process, port, time.perf_counter() - start)
        yield daemon
        expect(daemon.metric("unlogged_runs_total") == 0, "some runs were not logged")
