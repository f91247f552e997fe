"""The control loop for nmpc/step and follow/step."""

import atexit
import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Any

from robosolve.client import Client, encode
from robosolve.connection import ApiError

WATCH_INTERVAL_S = 0.01

log = logging.getLogger("robosolve")


class ControlLoop:
    """Passes the daemon's commands to `drive(v, omega)`, and stops the robot when one runs out.

    A thread of its own sends that zero command, so it comes even while `step` waits for the
    network or is no longer called. `drive` is therefore called from two threads, never at once,
    and must not block. `fields` go with every step. `clock` counts `valid_for`, and `timeout`
    bounds each call.
    """

    def __init__(self, client: Client, operation: str, drive: Callable[[float, float], object],
                 /, *, clock: Callable[[], float] = time.monotonic, timeout: float = 1.0,
                 **fields: object) -> None:
        self.outage: Exception | None = None  # why the last step gave no command
        self._connection = client.connect()
        self._path, self._fields, self._timeout = f"/v1/{operation}", fields, timeout
        self._drive, self._clock = drive, clock
        self._lock, self._connection_lock = threading.RLock(), threading.Lock()
        self._memory = ""
        self._validity: tuple[float, float] | None = None  # of the command in force, on `clock`
        self._stops = 0  # a step that was under way at a stop must not drive on
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="robosolve watchdog", daemon=True).start()
        atexit.register(self.close)

    def step(self, **fields: object) -> dict[str, Any] | None:
        """Asks for the next command, drives it, and returns the reply.

        None means that no command came in time: the last one runs out, and the next step connects
        again. A refusal, or any other exception, stops the robot and is raised.
        """
        with self._lock:
            memory, stops, asked_at = self._memory, self._stops, self._clock()
        try:
            reply = self._ask(encode(self._fields | fields | {"memory": memory}))
            return reply if reply and self._apply(reply, stops, asked_at) else None
        except BaseException:
            if not self._closed.is_set():  # another loop may be driving by now
                self.stop()
            raise

    def stop(self) -> None:
        """Commands zero at once, from any thread. A later step drives on."""
        with self._lock:
            self._stops += 1
            self._halt()

    def reset(self) -> None:
        """Stops, and forgets `memory`, so that the next step starts afresh."""
        with self._lock:
            self._memory = ""
            self.stop()

    def close(self) -> None:
        """Stops for good."""
        if not self._closed.is_set():
            self._closed.set()
            atexit.unregister(self.close)
            self.stop()
        if self._connection_lock.acquire(blocking=False):  # or else the step under way closes it
            self._connection.close()
            self._connection_lock.release()

    def __enter__(self) -> "ControlLoop":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, body: bytes) -> dict[str, Any] | None:
        try:
            with self._connection_lock:
                response = self._connection.request("POST", self._path, body, timeout=self._timeout)
            reply: dict[str, Any] = response.json()
            return reply
        except (OSError, ValueError, ApiError) as error:
            if isinstance(error, ApiError) and error.status < 500:
                raise
            self.outage = error
            return None
        finally:
            if self._closed.is_set():
                self.close()

    def _apply(self, reply: dict[str, Any], stops: int, asked_at: float) -> bool:
        """Validity counts from the request, since the command is for the pose of that moment.
        A command that is not driven leaves `memory` unchanged, so the daemon does not assume it."""
        v, omega, valid_for = reply["v"], reply["omega"], reply["valid_for"]
        if not math.isfinite(v + omega + valid_for):
            raise ValueError(f"the command is not finite: {reply}")
        with self._lock:
            in_time = asked_at <= self._clock() < asked_at + valid_for
            self.outage = None if in_time else TimeoutError("the command came too late")
            if stops != self._stops or self._closed.is_set():
                return False
            if not in_time:  # stop, since this reply superseded the command still in force
                self._halt()
                return False
            self._memory = reply["memory"]
            self._validity = (asked_at, asked_at + valid_for)
            self._drive(v, omega)
        return True

    def _halt(self) -> None:
        self._validity = (0.0, 0.0)  # expired, so that the watchdog tries again if `drive` fails
        self._drive(0.0, 0.0)
        self._validity = None

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_INTERVAL_S):
            try:
                with self._lock:
                    valid = self._validity
                    if valid and not valid[0] <= self._clock() < valid[1]:
                        self._halt()
            except Exception:
                log.exception("the robot could not be stopped; trying again")
