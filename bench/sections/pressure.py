"""A robot beside what would hold it up: a locked database, and clients that want all the memory."""

import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import numpy as np

from bench.client import CSV, HOST, Failure, put
from bench.daemon import scratch_folder, serve
from bench.inputs.arrays import Random
from bench.measure import measure
from bench.report import Row, at_most, times
from bench.trials import nmpc

BUDGET = 512 << 20
SLOW_READERS = 12
COLUMNS = 4096
LARGE_REPLY = b'{"trajectory": "circle", "duration": 30000}'


def locked_database(random: Random) -> Iterator[Row]:
    with scratch_folder() as data, serve(data=data) as daemon:
        with closing(sqlite3.connect(data / "robosolve.db")) as holder:
            holder.execute("BEGIN IMMEDIATE")
            cost = measure(daemon, nmpc.step(daemon, random, 20), least=200)
    yield at_most("`nmpc/step` while the database is locked: p99 latency",
                  float(np.percentile(cost.latencies, 99)), 10e-3)


def memory_budget(random: Random) -> Iterator[Row]:
    def upload_sparse_tables() -> None:
        header = ",".join(f"c{column}" for column in range(COLUMNS))
        table = f"{header}\n{'1,' * (COLUMNS - 1)}1\n".encode() + b"1\n" * 4000
        for _ in range(8):
            with suppress(Failure):  # a 503 is an answer too
                daemon.send(put("datasets/sparse", table, CSV))

    with serve(flags=["--memory", str(BUDGET)]) as daemon, ExitStack() as stack:
        readers = [stack.enter_context(closing(HTTPConnection(HOST, daemon.port)))
                   for _ in range(SLOW_READERS)]
        with ThreadPoolExecutor() as threads:
            uploads = threads.submit(upload_sparse_tables)
            for reader in readers:
                reader.request("POST", "/v1/nmpc/simulate", LARGE_REPLY)
            cost = measure(daemon, nmpc.step(daemon, random, 20), budget=3)
            unread = [reader.getresponse() for reader in readers]
            uploads.result()
        peak = daemon.process.peak_bytes()
        for reply in unread:
            reply.close()
    yield at_most("Slow readers and sparse tables: peak memory over `--memory`", peak / BUDGET,
                  1.25, times)
    yield at_most("`nmpc/step` meanwhile: p99 latency", float(np.percentile(cost.latencies, 99)),
                  10e-3)


PARTS = [locked_database, memory_budget]
