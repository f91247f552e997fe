"""A client and a safe control loop for the robosolve daemon."""

from robosolve.client import Client, Progress, Run
from robosolve.connection import ApiError, Connection, Response
from robosolve.control import ControlLoop

__all__ = ["ApiError", "Client", "Connection", "ControlLoop", "Progress", "Response", "Run"]
