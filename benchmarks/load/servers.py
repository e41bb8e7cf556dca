"""Start, stop and kill a server's processes. Linux only."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from benchmarks.load.wire import HOST, Wire

CHECKOUT = Path(__file__).parents[2]


def wait_for(condition: Callable[[], object], what: str, seconds: float = 120, pause: float = 0.05) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(pause)


class Server:
    """A command in a process group of its own. `{port}` in it stands for a free port."""

    def __init__(
        self, command: Sequence[str], log: Path, cwd: Path = CHECKOUT, variables: Mapping[str, str] = {}
    ) -> None:
        with socket.create_server((HOST, 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self._command = [part.replace("{port}", str(self.port)) for part in command]
        self._log, self._cwd, self._variables = log, cwd, variables

    @classmethod
    def of_pubertyapp(cls, folder: Path) -> Self:
        command = [sys.executable, "manage.py", "serve", "--host", HOST, "--port", "{port}"]
        return cls(command, folder / "pubertyapp.log")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()

    def start(self) -> None:
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                self._command,
                cwd=self._cwd,
                env={**os.environ, **self._variables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            wait_for(self._answers, "the server to start")
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait(30)
        wait_for(lambda: not self.processes(), "the server's processes to end", pause=0.01)

    def processes(self) -> list[int]:
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _parent, group = stat.read_text().rpartition(")")[2].split()[:3]
                if int(group) == self._process.pid and state != "Z":
                    found.append(int(stat.parent.name))
        return found

    def job_worker(self) -> int:
        """Of `serve`'s processes, the one with the lowest priority."""
        return max(self.processes(), key=lambda pid: os.getpriority(os.PRIO_PROCESS, pid))

    def _answers(self) -> bool:
        if self._process.poll() is not None:
            raise RuntimeError(f"The server ended:\n{self._log.read_text()}")
        with Wire(self.port) as wire, suppress(OSError):
            return bool(wire.request("GET", "/ready"))
        return False
