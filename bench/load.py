"""Posts from many connections at once, through wrk."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.client import HOST, Failure, Request, expect
from bench.daemon import Daemon, scratch_folder
from bench.process import Process

CONNECTIONS = 64
SCRIPT = Path(__file__).with_name("load.lua")


@dataclass(frozen=True)
class Load:
    requests: int
    cpu: float  # mean seconds of server CPU for each


def load_server(server: Process, port: int, requests: list[Request], seconds: int) -> Load:
    """Posts the requests' bodies in turn, to the path of the first."""
    with scratch_folder() as folder:
        bodies = folder / "bodies"
        bodies.write_bytes(b"\n".join(request.body for request in requests))
        cpu = server.cpu_seconds()
        report = subprocess.check_output(
            ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", str(SCRIPT),
             f"http://{HOST}:{port}{requests[0].path}", "--", str(bodies)], text=True)
        cpu = server.cpu_seconds() - cpu
    count = re.search(r"([1-9]\d*) requests in", report)
    if not count or "Non-2xx" in report or "Socket errors" in report:
        raise Failure(f"requests failed under load:\n{report}")
    return Load(int(count[1]), cpu / int(count[1]))


def load_daemon(daemon: Daemon, requests: list[Request], seconds: int) -> Load:
    before = daemon.metric("runs_total", 'status="succeeded"')
    load = load_server(daemon.process, daemon.port, requests, seconds)
    runs = daemon.metric("runs_total", 'status="succeeded"') - before
    expect(runs >= load.requests, f"{load.requests} replies came from {runs:.0f} runs")
    return load
