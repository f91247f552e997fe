"""A real daemon and a simulated base, for the tests of both clients."""

import math
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 120


def wait_for(condition, what="a condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return value


class Daemon:
    def __init__(self, test, *flags, **environment):
        self.flags, self.environment, self.port = flags, environment, 0
        folder = tempfile.TemporaryDirectory()
        test.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.start()
        test.addCleanup(self.kill)

    def start(self):
        log = self.folder / "log"
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                [os.environ["ROBOSOLVE_DAEMON"], "serve", "--listen", f"127.0.0.1:{self.port}",
                 "--data", self.folder / "data", "--min-free", "64M", *self.flags],
                stderr=errors, env={**os.environ, **self.environment})
        line = wait_for(lambda: log.read_text().partition("listening on ")[2], "the daemon")
        self.url = line.split()[0]
        self.port = int(self.url.rpartition(":")[2])

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Base:
    """It keeps its last command for ever, as a base with no timeout of its own does."""

    def __init__(self, x=0.0, y=0.0, theta=0.0):
        self.t, self.pose, self.command = 0.0, [x, y, theta], (0.0, 0.0)

    def drive(self, v, omega):
        self.command = (v, omega)

    def advance(self, seconds):
        (v, omega), (x, y, theta) = self.command, self.pose
        middle = theta + omega * seconds / 2
        self.pose = [x + v * seconds * math.cos(middle), y + v * seconds * math.sin(middle),
                     theta + omega * seconds]
        self.t += seconds

    def ranges(self, posts, beams=360, reach=3.5):
        """What a laser at its centre sees of round posts (x, y, radius), from straight ahead."""
        x, y, theta = self.pose
        found = []
        for beam in range(beams):
            angle = theta + beam * math.tau / beams
            nearest = math.inf
            for post_x, post_y, radius in posts:
                along = (post_x - x) * math.cos(angle) + (post_y - y) * math.sin(angle)
                inside = radius**2 - (post_x - x)**2 - (post_y - y)**2 + along**2
                if along > 0 and inside > 0:
                    nearest = min(nearest, along - math.sqrt(inside))
            found.append(nearest if nearest < reach else math.inf)
        return found
