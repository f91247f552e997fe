"""Repeats a checked request from one client, and says what it cost the daemon."""

import statistics
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from bench.client import Client, Reply, Request
from bench.daemon import Daemon

BUDGET_S = 0.5
SLOW_S = 1  # so long a request is computing, and gains nothing from a warm daemon


class Trial(Protocol):
    def act(self, client: Client) -> Reply:
        """Makes one request."""

    def check(self, reply: Reply) -> float | None:
        """Raises Failure for a wrong answer. May return its accuracy."""


@dataclass(frozen=True)
class Fixed:
    """A trial that is the same request every time."""

    request: Request
    judge: Callable[[Reply], float | None]

    def act(self, client: Client) -> Reply:
        return client.send(self.request)

    def check(self, reply: Reply) -> float | None:
        return self.judge(reply)


@dataclass(frozen=True)
class Cost:
    cpu: float  # mean seconds of daemon CPU for a request
    first_cpu: float  # of the first request, for which the kernel has to supply the memory
    latencies: list[float]
    peak_bytes: int
    reply: Reply  # the last
    accuracy: float | None

    @property
    def latency(self) -> float:
        return statistics.median(self.latencies)


def measure(daemon: Daemon, trial: Trial, budget: float = BUDGET_S, least: int = 1,
            client_type: type[Client] = Client) -> Cost:
    """Times at least `least` requests, and goes on for `budget` seconds.

    The first two requests only warm the daemon up, unless the first is slow.
    It takes two because an upload is parsed while the version before it is still in memory.
    """
    def repeat(seconds: float, count: int) -> tuple[float, list[float], Reply]:
        cpu, deadline = daemon.process.cpu_seconds(), time.perf_counter() + seconds
        latencies: list[float] = []
        while len(latencies) < count or time.perf_counter() < deadline:
            reply = trial.act(client)
            latencies.append(reply.seconds)
        return (daemon.process.cpu_seconds() - cpu) / len(latencies), latencies, reply

    daemon.process.reset_peak()
    with closing(client_type(daemon.port)) as client:
        cpu, latencies, reply = repeat(0, 1)
        first_cpu = cpu
        if latencies[0] < SLOW_S or least > 1:
            repeat(0, 1)
            cpu, latencies, reply = repeat(budget, least)
    peak = daemon.process.peak_bytes()
    return Cost(cpu, first_cpu, latencies, peak, reply, trial.check(reply))
