"""The parts of the ROS 2 node that need no ROS, against the real daemon."""

import math
import random
import unittest
from types import SimpleNamespace as Message

from rig import Base, Daemon, wait_for
from robosolve import Client
from robosolve_ros.messages import (compose, is_upside_down, nested, planar, scan_fields,
                                    seen_from)
from robosolve_ros.pilot import TRACKING, Pilot, Stale

LINE = {"points": [[0, 0], [1, 0]]}


class Messages(unittest.TestCase):
    def test_frames_compose_and_invert(self):
        draw = random.Random(1)
        for _ in range(100):
            frame, pose = ([draw.uniform(-5, 5) for _ in range(3)] for _ in range(2))
            self.assertLess(math.dist(seen_from(frame, compose(frame, pose)), pose), 1e-12)
        self.assertLess(math.dist(compose((1, 2, math.pi / 2), (1, 0, 0))[:2], (1, 3)), 1e-12)

    def test_a_laser_that_hangs_upside_down_sweeps_the_other_way(self):
        rolled = Message(x=math.cos(0.25), y=math.sin(0.25), z=0, w=0)
        self.assertTrue(is_upside_down(rolled))
        sensor = planar(Message(x=0.1, y=0), rolled)
        self.assertAlmostEqual(sensor[2], 0.5)
        scan = Message(angle_min=-1, angle_increment=0.5, range_min=0.1, range_max=5,
                       ranges=[1.5, math.inf, -math.inf, math.nan])
        fields = scan_fields(scan, sensor, True)
        self.assertEqual((fields["angle_min"], fields["angle_increment"]), (1, -0.5))
        self.assertEqual(fields["ranges"], [1.5, None, 0.101, 0])

    def test_parameters_become_nested_fields(self):
        self.assertEqual(nested({"a.b": 1, "a.c": "[[1, 2]]", "d": "text"}),
                         {"a": {"b": 1, "c": [[1, 2]]}, "d": "text"})


class Missions(unittest.TestCase):
    def setUp(self):
        self.daemon, self.base = Daemon(self), Base()
        self.pilot = Pilot(Client(self.daemon.url), self.base.drive, lambda: self.base.t, 2)
        self.addCleanup(lambda: self.pilot.end(self.pilot.mission, "over"))
        self.mission = self.pilot.start(TRACKING, trajectory=LINE, config={"accel_max": 0.2})
        wait_for(lambda: self.step() or self.base.command[0] > 0.15)

    def step(self, sense=None):
        self.base.advance(0.05)
        self.pilot.step(sense or (lambda _: {"t": self.base.t, "state": self.base.pose}))

    def assert_ends(self, mission, status, sense=None):
        wait_for(lambda: self.step(sense) or mission.ended)
        self.step()
        self.assertEqual((mission.status, self.base.command), (status, (0, 0)))

    def test_a_new_path_takes_over_at_speed_and_is_driven_to_its_end(self):
        second = self.pilot.start(TRACKING, trajectory={"points": [[0, 0.01], [2, 0.01]]},
                                  config={"accel_max": 0.2})
        self.pilot.end(self.mission, "cancelled")
        self.step()
        self.assertEqual(self.mission.status, "replaced")
        self.assertGreater(self.base.command[0], 0.1)
        self.assert_ends(second, "arrived")
        self.assertAlmostEqual(self.base.pose[0], 2, delta=0.03)

    def test_a_stale_input_stops_at_once_and_ends_the_mission_in_time(self):
        def stale(_):
            raise Stale("stale_scan", "too old")

        self.step(stale)
        self.assertEqual((self.base.command, self.mission.ended), ((0, 0), False))
        wait_for(lambda: self.step() or self.base.command[0] > 0.05)
        self.assert_ends(self.mission, "stale_scan", stale)

    def test_a_dead_daemon_ends_it(self):
        self.daemon.kill()
        self.assert_ends(self.mission, "no_daemon")

    def test_a_refusal_ends_it_with_the_cause(self):
        mission = self.pilot.start(TRACKING, trajectory={"points": []})
        self.assert_ends(mission, "refused")
        self.assertIn("trajectory.points", mission.detail)

    def test_a_cancellation_between_sensing_and_asking_holds(self):
        def cancel(mission):
            self.pilot.end(mission, "cancelled")
            return {"t": self.base.t, "state": self.base.pose}

        self.assert_ends(self.mission, "cancelled", cancel)


if __name__ == "__main__":
    unittest.main()
