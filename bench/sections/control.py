"""What a robot in a control loop can count on."""

import os
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from bench.client import AsyncClient, expect, get, post
from bench.daemon import scratch_folder, serve
from bench.inputs.arrays import Random
from bench.inputs.driving import NOISE, Course
from bench.load import load_daemon
from bench.measure import measure
from bench.report import Row, at_most, duration, noted, times
from bench.trials import follow, nmpc

STEPS = 3000
FLAT = 1.5  # a cost that should not grow may differ by this factor


def one_client(random: Random) -> Iterator[Row]:
    with serve() as daemon:
        tracking = measure(daemon, nmpc.step(daemon, random, 20), least=STEPS)
        pursuit = follow.Pursuit(daemon, random, 20)
        following = measure(daemon, pursuit, least=STEPS)
        fleet = load_daemon(daemon, pursuit.requests, 2)
    yield at_most("`nmpc/step`, one client: median latency", tracking.latency, 200e-6)
    yield noted("`nmpc/step`, one client: CPU for the whole request", duration(tracking.cpu))
    yield at_most("`follow/step`, one client: CPU for the whole request", following.cpu, 100e-6)
    yield at_most("The same requests from 64 connections", fleet.cpu, 100e-6)


def busy_workers(random: Random) -> Iterator[Row]:
    workers = len(os.sched_getaffinity(0))
    experiment = {"trajectory": "circle", "plant": {"noise": NOISE}, "duration": 10_000}
    long_study = post("nmpc/study", experiments=[experiment], seeds=100)
    with serve(workers) as daemon, closing(AsyncClient(daemon.port)) as client:
        runs = [client.submit(long_study) for _ in range(workers)]
        deadline = time.monotonic() + 10
        while (daemon.metric("busy_threads", 'pool="batch"') < workers
               and time.monotonic() < deadline):
            time.sleep(0.05)
        busy = [daemon.metric("busy_threads", 'pool="batch"')]
        cost = measure(daemon, nmpc.step(daemon, random, 20), budget=2, least=STEPS)
        health = daemon.send(get("/healthz"))
        busy.append(daemon.metric("busy_threads", 'pool="batch"'))
        for run in runs:
            run.cancel()
    expect(min(busy) == workers, "the workers were not all busy")
    yield at_most("`nmpc/step`, every worker busy: p99 latency",
                  float(np.percentile(cost.latencies, 99)), 5e-3)
    yield noted("`/healthz`, every worker busy: latency", duration(health.seconds))


def horizons(random: Random) -> Iterator[Row]:
    course, cpu = Course.draw(random), {}
    with serve() as daemon:
        for horizon in (20, 100, 500):
            trial = nmpc.simulate_course(course, STEPS, NOISE, config={"horizon": horizon},
                                         trace=False)
            cpu[horizon] = measure(daemon, trial).cpu / STEPS
    yield at_most("Closed-loop step, N = 20: CPU", cpu[20], 10e-6)
    yield noted("Closed-loop step, N = 100 / 500: CPU",
                f"{duration(cpu[100])} / {duration(cpu[500])}")
    yield at_most("CPU a stage, N = 500 over N = 20", (cpu[500] / 500) / (cpu[20] / 20), FLAT,
                  times)


def path_lengths(random: Random) -> Iterator[Row]:
    seed, cpu = random.integers(1 << 62), []
    for points in (1000, 1_000_000):
        with serve() as daemon:
            # From one seed, the long path starts with the short one.
            drive = nmpc.step_on_path(daemon, np.random.default_rng(seed), points)
            cpu.append(measure(daemon, drive, budget=0, least=STEPS).cpu)
    yield noted("`nmpc/step` on a stored path of 1,000 / 1,000,000 points: CPU",
                " / ".join(map(duration, cpu)))
    yield at_most("The long path over the short", cpu[1] / cpu[0], FLAT, times)


def step_log(random: Random) -> Iterator[Row]:
    def stored_bytes() -> int:
        return sum(file.stat().st_size for file in data.rglob("*") if file.is_file())

    with scratch_folder() as data:
        with serve(data=data):
            pass
        empty = stored_bytes()
        with serve(data=data) as daemon:
            steps = len(measure(daemon, nmpc.step(daemon, random, 20), least=STEPS).latencies)
        each = (stored_bytes() - empty) / steps
    yield at_most("Disk for a logged `nmpc/step`, against a plain row", each, 2000,
                  lambda count: f"{count:,.0f} bytes")


PARTS = [one_client, busy_workers, horizons, path_lengths, step_log]
