"""One HTTP connection to the daemon, with a deadline on each whole request.

http.client has no such deadline, and takes as long over a reply's headers as the daemon does over a
control step.
"""

import json
import re
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

HEAD_LIMIT = 65536

joined = bytearray().join


class ApiError(Exception):
    """The daemon's refusal. `detail` says why, and `field` names the field at fault, if any."""

    def __init__(self, status: int, detail: str, field: str | None = None,
                 run_id: str | None = None) -> None:
        super().__init__(f"{status}: {detail}")
        self.status, self.detail, self.field, self.run_id = status, detail, field, run_id


@dataclass(frozen=True)
class Response:
    status: int
    head: bytes
    body: bytearray

    def header(self, name: str) -> str | None:
        found = re.search(rf"(?i)\n{name}: *([^\r]*)", self.head.decode("latin-1"))
        return found[1] if found else None

    def json(self) -> Any:
        return json.loads(self.body)

    def error(self) -> ApiError:
        if "problem+json" not in (self.header("Content-Type") or ""):  # a proxy's, perhaps
            return ApiError(self.status, self.body[:400].decode(errors="replace"))
        problem = self.json()
        return ApiError(self.status, problem["detail"], problem.get("field"), problem.get("run_id"))


class Connection:
    """Opens when it is used, and again after a failure. For one thread at a time.

    Each request raises ApiError if it is refused, and OSError if no whole answer comes in time.
    """

    def __init__(self, url: str, token: str | None = None, cafile: str | None = None) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"expected a URL such as http://localhost:8080, not {url!r}")
        secure = address.scheme == "https"
        self._peer = (address.hostname, address.port or (443 if secure else 80))
        self._prefix = address.path.rstrip("/")
        self._tls = ssl.create_default_context(cafile=cafile) if secure else None
        self._headers = {"Host": address.netloc}
        if token:
            self._headers["Authorization"] = f"Bearer {token.strip()}"
        self._socket: socket.socket | None = None
        self._unread = bytearray()
        self._deadline = 0.0

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._unread = bytearray()

    def request(self, method: str, path: str, body: bytes = b"",
                headers: Mapping[str, str] | None = None, timeout: float = 3700) -> Response:
        try:
            status, head = self._exchange(method, path, body, headers or {}, timeout)
            pieces = list(self._body(status, head))
        except BaseException:
            self.close()
            raise
        response = Response(status, head, pieces[0] if len(pieces) == 1 else joined(pieces))
        if status >= 300:
            self.close()
            raise response.error()
        return response

    def stream(self, path: str, silence: float) -> Iterator[bytearray]:
        """A GET's body as it comes, with at most `silence` seconds between pieces."""
        try:
            status, head = self._exchange("GET", path, b"", {}, silence)
            if status >= 300:
                raise Response(status, head, joined(self._body(status, head))).error()
            for piece in self._body(status, head):
                yield piece
                self._deadline = time.monotonic() + silence
        finally:
            self.close()

    def _time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError("the daemon did not answer in time")
        return left

    def _open(self) -> socket.socket:
        if not self._socket:
            self._socket = socket.create_connection(self._peer, self._time_left())
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                self._socket = self._tls.wrap_socket(self._socket, server_hostname=self._peer[0])
        self._socket.settimeout(self._time_left())
        return self._socket

    def _drop_if_ended(self) -> None:
        """The server ends a connection that is idle for long."""
        if self._socket:
            try:
                self._socket.setblocking(False)
                self._socket.recv(1)
            except (BlockingIOError, ssl.SSLWantReadError):
                return
            except OSError:
                pass
            self.close()

    def _exchange(self, method: str, path: str, body: bytes, headers: Mapping[str, str],
                  timeout: float) -> tuple[int, bytes]:
        """Sends a request, and reads the reply up to its body."""
        fields = {**self._headers, **headers, "Content-Length": str(len(body))}
        lines = [f"{method} {self._prefix}{path} HTTP/1.1",
                 *(f"{name}: {value}" for name, value in fields.items())]
        if not "".join(lines).isprintable():
            raise ValueError("a path, token or header holds a control character")
        self._drop_if_ended()
        self._deadline = time.monotonic() + timeout
        link = self._open()
        try:
            link.sendall("\r\n".join([*lines, "\r\n"]).encode() + body)
        except (BrokenPipeError, ConnectionResetError):
            pass  # a large body can be refused before it is all sent
        head = self._until(b"\r\n\r\n")
        if not (status := re.match(rb"HTTP/1\.. (\d{3})", head)):
            raise ConnectionError("the reply is not HTTP")
        return int(status[1]), head

    def _until(self, end: bytes) -> bytes:
        while (size := self._unread.find(end)) < 0:
            if len(self._unread) > HEAD_LIMIT or not (more := self._open().recv(65536)):
                raise ConnectionError("the daemon closed the connection")
            self._unread += more
        return bytes(self._exactly(size + len(end)))

    def _exactly(self, size: int) -> bytearray:
        taken, self._unread = self._unread[:size], self._unread[size:]
        held = len(taken)
        taken += bytes(size - held)
        rest = memoryview(taken)[held:]
        while rest:
            if not (count := self._open().recv_into(rest)):
                raise ConnectionError("the reply was cut short")
            rest = rest[count:]
        return taken

    def _body(self, status: int, head: bytes) -> Iterator[bytearray]:
        head = head.lower()
        if length := re.search(rb"\ncontent-length: *(\d+)", head):
            yield self._exactly(int(length[1]))
        elif b"\ntransfer-encoding: chunked" in head:
            while size := int(self._until(b"\r\n").partition(b";")[0], 16):
                yield self._exactly(size + 2)[:-2]
            self._until(b"\r\n")
        elif status != 204:
            yield self._unread
            while more := self._open().recv(65536):
                yield bytearray(more)
        if b"\nconnection: close" in head:
            self.close()
