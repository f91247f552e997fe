"""An HTTP client thin enough that its latencies are the server's.

http.client spends about as long on a reply's headers as the daemon does on a control step.
"""

import json
import re
import socket
import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

HOST = "127.0.0.1"
TIMEOUT_S = 600
CSV = "text/csv"
BINARY = "application/octet-stream"
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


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
    seconds: float  # from the first byte sent to the last received

    def json(self) -> Any:
        return json.loads(self.body)


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def get(path: str) -> Request:
    return Request("GET", path)


def put(resource: str, body: bytes, content_type: str = "application/json") -> Request:
    return Request("PUT", f"/v1/{resource}", body, {"Content-Type": content_type})


def post(operation: str, /, **fields: object) -> Request:
    return Request("POST", f"/v1/{operation}", encode(fields))


def post_file(operation: str, body: bytes, content_type: str, /, **fields: object) -> Request:
    query = urlencode({name: value if isinstance(value, str) else encode(value)
                       for name, value in fields.items()})
    return Request("POST", f"/v1/{operation}?{query}", body, {"Content-Type": content_type})


class Client:
    """Sends requests one at a time on one connection."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.socket = socket.create_connection((HOST, port), TIMEOUT_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def close(self) -> None:
        self.socket.close()

    def send(self, request: Request) -> Reply:
        headers = {"Host": HOST, "Content-Length": len(request.body), **request.headers}
        lines = [f"{request.method} {request.path} HTTP/1.1",
                 *(f"{name}: {value}" for name, value in headers.items()), "\r\n"]
        message = "\r\n".join(lines).encode() + request.body
        start = time.perf_counter()
        self.socket.sendall(message)
        head, body = self._receive()
        seconds = time.perf_counter() - start
        if not head.startswith(b"HTTP/1.1 2"):
            raise Failure(f"{request.method} {request.path}: {body[:400].decode(errors='replace')}")
        return Reply(body, seconds)

    def _receive(self) -> tuple[bytes, bytearray]:
        received = b""
        while b"\r\n\r\n" not in received:
            more = self.socket.recv(65536)
            expect(more, "the server closed the connection")
            received += more
        head, _, start = received.partition(b"\r\n\r\n")
        length = CONTENT_LENGTH.search(head)
        body = bytearray(int(length[1]) if length else 0)
        body[:len(start)] = start
        rest = memoryview(body)[len(start):]
        while rest:
            count = self.socket.recv_into(rest)
            expect(count, "the server cut its reply short")
            rest = rest[count:]
        return head, body


class AsyncClient(Client):
    """Submits each operation, follows its events to their end, and fetches its result."""

    def submit(self, request: Request) -> str:
        """Returns the run's path."""
        accepted = super().send(request.with_header("Prefer", "respond-async"))
        return f"/v1/runs/{accepted.json()['run_id']}"

    def send(self, request: Request) -> Reply:
        start = time.perf_counter()
        run = self.submit(request)
        with closing(HTTPConnection(HOST, self.port, TIMEOUT_S)) as events:
            events.request("GET", f"{run}/events")
            events.getresponse().read()
        result = super().send(Request("GET", f"{run}/result", headers=request.headers))
        return Reply(result.body, time.perf_counter() - start)
