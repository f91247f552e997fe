"""The Python client against the real daemon."""

import math
import os
import resource
import socket
import subprocess
import threading
import unittest
from contextlib import suppress
from unittest import mock

from rig import ROOT, Base, Daemon, wait_for
from robosolve import ApiError, Client, ControlLoop, Response

LINE = {"points": [[0, 0], [1, 0]]}
ENDLESS = {"trajectory": "circle", "duration": 10000, "trace": False, "solver": "ipopt"}


def client_of(test, daemon, **options):
    client = Client(daemon.url, **options)
    test.addCleanup(client.close)
    return client


class Requests(unittest.TestCase):
    def test_operations_uploads_and_errors(self):
        client = client_of(self, Daemon(self))
        self.assertEqual(client.upload("trajectories/line", **LINE)["version"], 1)
        stored = client.upload("datasets/walks", ROOT / "examples/datasets/synthetic_walks.csv")
        self.assertEqual(stored["rows"], 960)
        drive = client.run("nmpc/simulate", (b"x,y\n0,0\n1,0\n", "text/csv"), config={"v_max": 0.1})
        self.assertEqual(drive["status"], "arrived")
        self.assertLessEqual(max(drive["trace"]["v"]), 0.1)
        self.assertEqual(client.get("runs", operation="nmpc/simulate")["runs"][0]["id"],
                         drive["run_id"])
        client.delete("trajectories/line")
        with self.assertRaises(ApiError) as refusal:
            client.run("nmpc/simulate", trajectory="line")
        self.assertEqual((refusal.exception.status, refusal.exception.field), (404, "trajectory"))
        self.assertIn("names no trajectory", refusal.exception.detail)

    def test_a_body_that_is_refused_early_gives_its_cause(self):
        client = client_of(self, Daemon(self, "--max-body", "1M"))
        with self.assertRaisesRegex(ApiError, "--max-body"):
            client.upload("datasets/large", (b"1,2\n" * 5_000_000, "text/csv"))

    def test_a_program_with_many_open_files_can_call(self):
        client = client_of(self, Daemon(self))
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if most < 2048:
            self.skipTest("too few files may be open")
        resource.setrlimit(resource.RLIMIT_NOFILE, (2048, most))
        for _ in range(1024):
            self.addCleanup(os.close, os.dup(2))
        self.assertEqual([client.get("me")["user"] for _ in range(2)], ["local"] * 2)

    def test_tokens_and_tls(self):
        folder = Daemon(self).folder
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes",
                        "-subj", "/CN=t", "-addext", "subjectAltName=IP:127.0.0.1",
                        "-out", folder / "cert", "-keyout", folder / "key"],
                       check=True, capture_output=True)
        daemon = Daemon(self, "--tls-cert", folder / "cert", "--tls-key", folder / "key",
                        ROBOSOLVE_TOKEN="secret")
        trusting = {"cafile": str(folder / "cert")}
        admin = client_of(self, daemon, token="secret", **trusting)
        self.assertEqual([admin.get("me")["user"] for _ in range(2)], ["admin"] * 2)
        with self.assertRaisesRegex(ApiError, "401"):
            client_of(self, daemon, token="wrong", **trusting).get("me")
        with self.assertRaisesRegex(ValueError, "control character"):
            client_of(self, daemon, token="a\r\nX-Injected: 1", **trusting).get("me")
        with self.assertRaisesRegex(OSError, "certificate"):
            client_of(self, daemon, token="secret").get("me")

    def test_an_async_run_is_followed_through_a_restart_and_cancelled(self):
        daemon = Daemon(self)
        client = client_of(self, daemon)
        seen = []
        self.assertIn("rows", client.submit("nmpc/study", seeds=2).result(seen.append))
        self.assertEqual((seen[-1].status, seen[-1].fraction), ("succeeded", 1))
        run = client.submit("nmpc/simulate", **ENDLESS)
        progress = run.progress()
        next(progress)
        daemon.kill()
        daemon.start()
        run.cancel()
        self.assertEqual(list(progress)[-1].status, "cancelled")
        with self.assertRaisesRegex(ApiError, "cancelled"):
            run.result()


class Loop(unittest.TestCase):
    """Time is the base's own, so nothing here depends on how fast the machine is."""

    def setUp(self):
        self.daemon, self.base = Daemon(self), Base()

    def open(self, operation="nmpc/step", url=None, timeout=100, **fields):
        loop = ControlLoop(Client(url or self.daemon.url), operation, self.base.drive,
                           clock=lambda: self.base.t, timeout=timeout, **fields)
        self.addCleanup(loop.close)
        return loop

    def step(self, loop, **fields):
        self.base.advance(0.05)
        return loop.step(t=self.base.t, state=self.base.pose, **fields)

    def under_way(self):
        loop = self.open(trajectory=LINE)
        for _ in range(10):
            reply = self.step(loop)
        self.assertGreater(self.base.command[0], 0.05)
        return loop, reply["valid_for"]

    def step_into_frozen_daemon(self, loop):
        self.daemon.freeze()
        replies, asked = [], threading.Event()

        class Pose:
            def tolist(_):
                asked.set()
                return self.base.pose

        caller = threading.Thread(
            target=lambda: replies.append(loop.step(t=self.base.t + 0.05, state=Pose())))
        caller.start()
        asked.wait()
        return caller, replies

    def test_it_arrives_through_a_restart(self):
        loop, _ = self.under_way()
        self.daemon.kill()
        self.assertIsNone(self.step(loop))
        self.assertIsInstance(loop.outage, OSError)
        self.daemon.start()
        wait_for(lambda: self.step(loop)["status"] == "arrived")
        self.assertLess(math.dist(self.base.pose[:2], (1, 0)), 0.03)

    def test_it_follows(self):
        loop = self.open("follow/step", distance=1.0)
        for _ in range(300):
            self.step(loop, person=[3, 1])
        self.assertAlmostEqual(math.dist(self.base.pose[:2], (3, 1)), 1, delta=0.2)

    def test_it_stops_while_a_call_blocks_and_drops_the_late_command(self):
        loop, valid_for = self.under_way()
        caller, replies = self.step_into_frozen_daemon(loop)
        self.base.advance(valid_for + 0.001)
        wait_for(lambda: self.base.command == (0, 0))
        self.base.advance(5)
        self.daemon.thaw()
        caller.join()
        self.assertEqual((replies, self.base.command), ([None], (0, 0)))

    def test_a_late_command_ends_an_earlier_one_that_is_valid_for_longer(self):
        loop, valid_for = self.under_way()

        def brief_and_late(_):
            self.base.advance(valid_for / 4)
            return {"v": 0.01, "omega": 0, "valid_for": valid_for / 8, "memory": ""}

        with mock.patch.object(Response, "json", brief_and_late):
            self.assertIsNone(self.step(loop))
        self.assertEqual(self.base.command, (0, 0))

    def test_a_stop_overrules_a_step_that_is_under_way(self):
        loop, _ = self.under_way()
        caller, replies = self.step_into_frozen_daemon(loop)
        loop.stop()
        self.daemon.thaw()
        caller.join()
        self.assertEqual((replies, self.base.command), ([None], (0, 0)))

    def test_it_stops_when_the_clock_goes_back(self):
        self.under_way()
        self.base.t = -10
        wait_for(lambda: self.base.command == (0, 0))

    def test_a_refusal_a_bad_pose_and_closing_each_stop_it(self):
        for end in (lambda loop: self.assertRaises(ApiError, self.step, loop, unknown=1),
                    lambda loop: self.assertRaises(ValueError, loop.step, state=[math.nan] * 3),
                    ControlLoop.close):
            self.base = Base()
            end(self.under_way()[0])
            self.assertEqual(self.base.command, (0, 0))

    def test_a_reply_that_trickles_runs_out_of_time(self):
        def trickle():
            with server.accept()[0] as link, suppress(OSError):
                link.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
                while not ended.wait(0.01):
                    link.sendall(b" ")

        ended = threading.Event()
        with socket.create_server(("127.0.0.1", 0)) as server:
            thread = threading.Thread(target=trickle)
            thread.start()
            loop = self.open(url=f"http://127.0.0.1:{server.getsockname()[1]}", timeout=0.3)
            self.assertIsNone(self.step(loop))
            ended.set()
            thread.join()
        self.assertIsInstance(loop.outage, TimeoutError)


if __name__ == "__main__":
    unittest.main()
