"""Timed requests, through the Python client."""

import json
import time
from dataclasses import dataclass, field, replace
from typing import Any

import robosolve
from robosolve.client import encode as encode, query

HOST = "127.0.0.1"
CSV = "text/csv"
BINARY = "application/octet-stream"


class Failure(Exception):
    """An error or a wrong answer, whose time must not count."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    def with_header(self, name: str, value: str) -> "Request":
        return replace(self, headers={**self.headers, name: value})


@dataclass(frozen=True)
class Reply:
    body: bytearray
    seconds: float  # as a caller of the client sees it

    def json(self) -> Any:
        return json.loads(self.body)


def get(path: str) -> Request:
    return Request("GET", path)


def put(resource: str, body: bytes, content_type: str = "application/json") -> Request:
    return Request("PUT", f"/v1/{resource}", body, {"Content-Type": content_type})


def post(operation: str, /, **fields: object) -> Request:
    return Request("POST", f"/v1/{operation}", encode(fields))


def post_file(operation: str, body: bytes, content_type: str, /, **fields: object) -> Request:
    return Request("POST", f"/v1/{operation}{query(fields)}", body, {"Content-Type": content_type})


class Client:
    """Sends requests one at a time on one connection."""

    def __init__(self, port: int) -> None:
        self.client = robosolve.Client(f"http://{HOST}:{port}")

    def close(self) -> None:
        self.client.close()

    def send(self, request: Request) -> Reply:
        start = time.perf_counter()
        try:
            response = self.client.connection.request(request.method, request.path, request.body,
                                                      request.headers)
        except robosolve.ApiError as error:
            raise Failure(f"{request.method} {request.path}: {error}") from None
        return Reply(response.body, time.perf_counter() - start)


class AsyncClient(Client):
    """Submits each operation, follows its events to their end, and fetches its result."""

    def submit(self, request: Request) -> robosolve.Run:
        accepted = super().send(request.with_header("Prefer", "respond-async"))
        return robosolve.Run(self.client, accepted.json()["run_id"])

    def send(self, request: Request) -> Reply:
        start = time.perf_counter()
        run = self.submit(request)
        for _ in run.progress():
            pass
        result = super().send(Request("GET", f"/v1/runs/{run.id}/result", headers=request.headers))
        return Reply(result.body, time.perf_counter() - start)
