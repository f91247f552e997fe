"""What the robot has been asked to do, and when that is over. It imports nothing of ROS."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from robosolve import ApiError, Client, ControlLoop

TRACKING, FOLLOWING = "nmpc/step", "follow/step"
FINAL = ("arrived", "near_goal", "blocked", "off_path")
HELD_UP = ("obstructed", "stale", "stale_tf", "stale_scan", "no_daemon")


class Stale(Exception):
    """An input is missing or too old to drive on. The arguments are a status and its cause."""


@dataclass
class Mission:
    operation: str
    fields: Mapping[str, object]
    status: str = "starting"
    detail: str = ""  # why, where the status does not say it all
    reply: dict[str, Any] = field(default_factory=dict)  # the last
    ended: bool = False


class Pilot:
    """One thread calls `step`. Any other may start and end missions meanwhile.

    A mission that is held up for `patience` seconds ends, so that the robot does not set off again
    when nobody expects it any more. Only a follower may wait for its way to clear.
    """

    def __init__(self, client: Client, drive: Callable[[float, float], object],
                 clock: Callable[[], float], patience: float) -> None:
        self.mission = Mission("", {}, "idle", ended=True)
        self._client, self._drive, self._clock, self._patience = client, drive, clock, patience
        self._lock = threading.RLock()
        self._loop: ControlLoop | None = None
        self._free_at = 0.0  # when it was last not held up

    def start(self, operation: str, **fields: object) -> Mission:
        """A path that replaces another keeps the loop, so replanning does not slow the robot."""
        with self._lock:
            if operation == self.mission.operation == TRACKING and not self.mission.ended:
                self.mission.status, self.mission.ended = "replaced", True
            else:
                self.end(self.mission, "replaced")
                self._loop = ControlLoop(self._client, operation, self._drive, clock=self._clock)
                self._free_at = self._clock()
            self.mission = Mission(operation, fields)
            return self.mission

    def end(self, mission: Mission, status: str, detail: str = "") -> None:
        """Stops the robot, unless the mission has ended already."""
        with self._lock:
            if not mission.ended and self._loop:
                self._loop.close()
                mission.status, mission.detail, mission.ended = status, detail, True

    def step(self, sense: Callable[[Mission], Mapping[str, object] | None]) -> None:
        """`sense` gives the step's fields, or None if there is no new pose. It may raise Stale."""
        with self._lock:
            mission, loop = self.mission, self._loop
        if mission.ended or not loop:
            return
        try:
            if (senses := sense(mission)) is None:
                return
            if reply := loop.step(**mission.fields, **senses):
                mission.reply = reply
                self._note(mission, reply["status"], "; ".join(reply.get("warnings", [])))
            else:
                self._note(mission, "no_daemon", f"{self._client.url}: {loop.outage}")
        except Stale as stale:
            with self._lock:
                if not mission.ended:
                    loop.stop()
            self._note(mission, *stale.args)
        except (ApiError, ValueError) as error:
            self.end(mission, "refused", str(error))

    def _note(self, mission: Mission, status: str, detail: str) -> None:
        with self._lock:
            if mission.ended:
                return
            mission.status, mission.detail = status, detail
            if status not in HELD_UP or (mission.operation, status) == (FOLLOWING, "obstructed"):
                self._free_at = self._clock()
            if status in FINAL or abs(self._clock() - self._free_at) > self._patience:
                self.end(mission, status, detail)
