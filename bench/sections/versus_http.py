"""The smallest logged request beside a FastAPI echo."""

import socket
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from bench import installed
from bench.client import HOST, Client, Failure, Request, expect
from bench.daemon import START_TIMEOUT_S, scratch_folder, serve
from bench.inputs.arrays import Random
from bench.load import CONNECTIONS, load_daemon, load_server
from bench.process import Process
from bench.report import Row, Side, compared
from bench.trials import weld

SECONDS = 2


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def connect_when_up(server: Process, port: int) -> Client:
    deadline = time.monotonic() + START_TIMEOUT_S
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionRefusedError):
            socket.create_connection((HOST, port)).close()
            return Client(port)
        time.sleep(0.05)
    raise Failure("FastAPI did not start")


def fastapi_side(requests: list[Request]) -> Side | None:
    script = installed.peer_file("fastapi_echo.py")
    if not script or not installed.python_runs("import fastapi, uvicorn"):
        return None
    echoes, port = [replace(request, path="/echo") for request in requests], free_port()
    with scratch_folder() as folder:
        log = folder / "peer.db"
        server = Process([installed.PYTHON, str(script), str(port)],
                         env={**installed.ENVIRONMENT, "PEER_DB": str(log)})
        try:
            with closing(connect_when_up(server, port)) as client:
                expect(all(client.send(echo).body == echo.body for echo in echoes), "a wrong echo")
            load = load_server(server, port, echoes, SECONDS)
        finally:
            server.stop()
        with closing(sqlite3.connect(log)) as database:
            (rows,) = database.execute("SELECT count(*) FROM runs").fetchone()
    expect(rows >= load.requests, "FastAPI did not log every request")
    return Side(load.cpu, "all logged")


def smallest_request(random: Random) -> Iterator[Row]:
    with serve() as daemon:
        trials = [weld.predict(daemon, random, 1) for _ in range(100)]
        for trial in trials:
            trial.check(daemon.send(trial.request))
        requests = [trial.request for trial in trials]
        ours = Side(load_daemon(daemon, requests, SECONDS).cpu, "all logged")
    yield compared(f"`weld/predict` request, {CONNECTIONS} connections", ours,
                   "FastAPI echo with one insert", fastapi_side(requests), 3, 5)
