"""Nav2's FollowPath action. Importing this fails where nav2_msgs is not installed."""

from collections.abc import Callable
from typing import Any

from nav2_msgs.action import FollowPath
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from robosolve_ros.pilot import Mission, Pilot

ERROR_CODES = {"stale_tf": "TF_ERROR", "refused": "INVALID_PATH", "off_path": "INVALID_PATH",
               "blocked": "FAILED_TO_MAKE_PROGRESS", "near_goal": "FAILED_TO_MAKE_PROGRESS",
               "obstructed": "PATIENCE_EXCEEDED", "no_daemon": "CONTROLLER_TIMED_OUT"}


class FollowPathServer:
    def __init__(self, node: Any, pilot: Pilot, start: Callable[[Any], Mission]) -> None:
        self._pilot, self._start = pilot, start
        self._ticks: list[Any] = []
        self._server = ActionServer(node, FollowPath, "follow_path", self._execute,
                                    cancel_callback=lambda _: CancelResponse.ACCEPT,
                                    callback_group=ReentrantCallbackGroup())

    def tick(self) -> None:
        """On the executor's thread: lets each goal look at its mission."""
        ticks, self._ticks = self._ticks, []
        for tick in ticks:
            tick.set_result(None)

    async def _execute(self, goal: Any) -> Any:
        if goal.is_cancel_requested:
            goal.canceled()
            return FollowPath.Result()
        mission = self._start(goal.request.path)
        while not mission.ended and not goal.is_cancel_requested:
            if mission.reply:
                goal.publish_feedback(FollowPath.Feedback(
                    distance_to_goal=float(mission.reply.get("remaining") or 0),
                    speed=float(mission.reply["v"])))
            self._ticks.append(tick := Future())
            await tick
        self._pilot.end(mission, "cancelled")
        result = FollowPath.Result()
        if goal.is_cancel_requested:
            goal.canceled()
        elif mission.status == "arrived":
            goal.succeed()
        else:
            goal.abort()
            code = ERROR_CODES.get(mission.status, "UNKNOWN")
            result.error_code = getattr(result, code, result.UNKNOWN)
            result.error_msg = f"{mission.status} {mission.detail}".strip()
        return result
