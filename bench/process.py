"""A child process, with its CPU time and memory as Linux accounts for them."""

import os
import subprocess
from pathlib import Path


class Process(subprocess.Popen[bytes]):
    def cpu_seconds(self) -> float:
        """User and system time of all threads that are alive, and of children that have ended."""
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        own = sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")")[-1].split()[13:15]
        return own + (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        return self._status_bytes("VmRSS")

    def peak_bytes(self) -> int:
        return self._status_bytes("VmHWM")

    def reset_peak(self) -> None:
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")

    def stop(self) -> None:
        self.terminate()
        self.wait()

    def _status_bytes(self, name: str) -> int:
        words = Path(f"/proc/{self.pid}/status").read_text().split()
        return 1024 * int(words[words.index(f"{name}:") + 1])
