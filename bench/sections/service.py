"""The daemon at rest, and after long use."""

import sqlite3
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.daemon import scratch_folder, serve
from bench.inputs.arrays import Random
from bench.load import load_daemon
from bench.measure import measure
from bench.report import Row, at_most, digits, duration, megabytes, noted, times
from bench.trials import storage, weld

IDLE_SECONDS = 3
IDLE_SHARE = 0.001  # of one core, below which the daemon counts as using none
MOST_DRIFT_BYTES = 5e6
LISTED = 10
LISTINGS = {"all runs": "", "by operation and status": "&operation=weld/predict&status=succeeded"}


def start_up(_: Random) -> Iterator[Row]:
    ready = []
    for _start in range(5):
        with serve() as daemon:
            ready.append(daemon.ready_seconds)
    yield at_most("Start to ready, on an empty directory", statistics.median(ready), 0.1)


def idle(_: Random) -> Iterator[Row]:
    with serve() as daemon:
        time.sleep(0.5)
        before = daemon.process.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        share = (daemon.process.cpu_seconds() - before) / IDLE_SECONDS
        resident = daemon.process.resident_bytes()
    yield at_most("Idle: resident memory", resident, 30e6, megabytes)
    yield at_most("Idle: CPU", share, IDLE_SHARE, lambda share: f"{digits(100 * share)}%")


def million_requests(random: Random) -> Iterator[Row]:
    with serve() as daemon:
        requests = [weld.predict(daemon, random, 1).request for _ in range(100)]
        sent, resident = 0, []
        for total in (100_000, 1_100_000):
            while sent < total:
                sent += load_daemon(daemon, requests, 2).requests
            resident.append(daemon.process.resident_bytes())
    yield noted("Resident memory after 100,000 requests / a million more",
                " / ".join(map(megabytes, resident)))
    yield at_most("Its growth", resident[1] - resident[0], MOST_DRIFT_BYTES, megabytes)


def add_runs(data: Path, count: int) -> None:
    """Adds newer failed runs of another operation, which a filter has to get past."""
    with closing(sqlite3.connect(data / "robosolve.db")) as database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TEMP TABLE last AS SELECT * FROM runs ORDER BY id DESC LIMIT 1")
        database.execute("UPDATE last SET operation = 'ik/solve', status = 3, http_status = 422,"
                         " request = '{}', request_size = 2, result = '{}', result_size = 2")
        others = ", ".join(column[1] for column in database.execute("PRAGMA table_info(runs)")
                           if column[1] != "id")
        database.execute(
            "WITH RECURSIVE serial(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM serial LIMIT ?)"
            f" INSERT INTO runs (id, {others})"
            f" SELECT id + n, {others} FROM serial CROSS JOIN last", (count,))
        database.commit()


def ten_million_runs(random: Random) -> Iterator[Row]:
    def listing_latencies() -> list[float]:
        return [measure(daemon, storage.newest_runs(LISTED, query)).latency
                for query in LISTINGS.values()]

    with scratch_folder() as data:
        with serve(data=data) as daemon:
            storage.list_runs(daemon, random, LISTED)
            few = listing_latencies()
        add_runs(data, 10_000_000 - LISTED)
        with serve(data=data) as daemon:
            many = listing_latencies()
    for name, short, long in zip(LISTINGS, few, many):
        yield noted(f"Listing {name}, of ten / ten million: latency",
                    f"{duration(short)} / {duration(long)}")
        yield at_most("The long log over the short", long / short, 1.5, times)
    yield at_most("Start to ready, with ten million runs", daemon.ready_seconds, 0.1)


PARTS = [start_up, idle]
SLOW_PARTS = [million_requests, ten_million_runs]
