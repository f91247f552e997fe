"""Operations, uploads and async runs."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from robosolve.connection import ApiError, Connection, Response

# A file by its path, or contents with their media type.
File = str | os.PathLike[str] | tuple[bytes, str]

MEDIA_TYPES = {
    ".csv": "text/csv", ".tsv": "text/csv", ".txt": "text/csv", ".json": "application/json",
    ".urdf": "application/xml", ".xml": "application/xml", ".bin": "application/octet-stream",
    ".zip": "application/zip", ".tar": "application/x-tar", ".gz": "application/gzip",
    ".tgz": "application/gzip", ".png": "image/png", ".pgm": "image/x-portable-graymap",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
EVENT_SILENCE_S = 30  # the daemon repeats a run's status every 5 s
ENDED = ("succeeded", "failed", "cancelled")


def encode(value: object) -> bytes:
    """JSON. NumPy's arrays and numbers stand for their values."""
    def as_plain(other: Any) -> Any:
        if not hasattr(other, "tolist"):
            raise TypeError(f"a {type(other).__name__} cannot be sent as JSON")
        return other.tolist()

    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=as_plain).encode()


def query(fields: Mapping[str, object]) -> str:
    texts = {name: value if isinstance(value, str) else encode(value)
             for name, value in fields.items() if value is not None}
    return "?" + urlencode(texts, quote_via=quote) if texts else ""


def read(file: File) -> tuple[bytes, str]:
    if isinstance(file, tuple):
        return file
    path = Path(file)
    if path.suffix.lower() not in MEDIA_TYPES:
        raise ValueError(f"the type of {path} is unknown; pass (contents, media type) instead")
    return path.read_bytes(), MEDIA_TYPES[path.suffix.lower()]


def content(response: Response) -> Any:
    is_json = "json" in (response.header("Content-Type") or "")
    return response.json() if is_json else bytes(response.body)


class Client:
    """Calls one daemon, from one thread at a time. openapi.yaml has the fields and the replies.

    The URL and the token default to ROBOSOLVE_URL and ROBOSOLVE_TOKEN. `cafile` is a certificate to
    trust. A refusal raises ApiError, and a daemon that is out of reach raises OSError.
    """

    def __init__(self, url: str | None = None, token: str | None = None,
                 cafile: str | None = None) -> None:
        self.url = url or os.environ.get("ROBOSOLVE_URL") or "http://127.0.0.1:8080"
        self._credentials = (token or os.environ.get("ROBOSOLVE_TOKEN"), cafile)
        self.connection = self.connect()

    def connect(self) -> Connection:
        """A further connection to the same daemon."""
        return Connection(self.url, *self._credentials)

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, method: str, path: str, file: File | None, fields: Mapping[str, object],
              headers: Mapping[str, str] | None = None) -> Any:
        path, body, media_type = f"/v1/{quote(path, '/@')}", encode(fields), "application/json"
        if file is not None:
            body, media_type = read(file)
            path += query(fields)
        return content(self.connection.request(method, path, body,
                                               {"Content-Type": media_type, **(headers or {})}))

    def run(self, operation: str, file: File | None = None, /, **fields: object) -> Any:
        """Calls an operation, as in run("ik/solve", robot="ur5", targets=[...])."""
        return self._send("POST", operation, file, fields)

    def submit(self, operation: str, file: File | None = None, /, **fields: object) -> "Run":
        """Starts an operation that goes on without this client."""
        accepted = self._send("POST", operation, file, fields, {"Prefer": "respond-async"})
        return Run(self, accepted["run_id"])

    def upload(self, resource: str, file: File | None = None, /, **fields: object) -> Any:
        """Stores a version, as in upload("robots/arm", "arm.urdf", tip="tool0")."""
        return self._send("PUT", resource, file, fields)

    def get(self, path: str, /, **fields: object) -> Any:
        """Reads what is under /v1/, as in get("runs", status="failed")."""
        return content(self.connection.request("GET", f"/v1/{quote(path, '/@')}{query(fields)}"))

    def delete(self, path: str, /, **fields: object) -> None:
        self.connection.request("DELETE", f"/v1/{quote(path, '/@')}{query(fields)}")


@dataclass(frozen=True)
class Progress:
    status: str
    fraction: float


@dataclass(frozen=True)
class Run:
    client: Client
    id: str

    def _events(self) -> Iterator[Progress]:
        unread = b""
        for piece in self.client.connect().stream(f"/v1/runs/{self.id}/events", EVENT_SILENCE_S):
            *lines, unread = (unread + piece).split(b"\n")
            for event in (json.loads(line[5:]) for line in lines if line.startswith(b"data:")):
                yield Progress(event["status"], event["progress"])

    def progress(self, patience: float = 60) -> Iterator[Progress]:
        """Follows the run to its end, through outages of up to `patience` seconds."""
        heard = time.monotonic()
        while True:
            try:
                for progress in self._events():
                    yield progress
                    if progress.status in ENDED:
                        return
                    heard = time.monotonic()
            except (OSError, ApiError) as error:
                refused = isinstance(error, ApiError) and error.status < 500
                if refused or time.monotonic() - heard > patience:
                    raise
            time.sleep(0.2)

    def result(self, on_progress: Callable[[Progress], object] | None = None) -> Any:
        """Waits for the operation's reply. A failed or cancelled run raises ApiError."""
        for progress in self.progress():
            if on_progress:
                on_progress(progress)
        return self.client.get(f"runs/{self.id}/result")

    def cancel(self) -> None:
        self.client.run(f"runs/{self.id}/cancel")
