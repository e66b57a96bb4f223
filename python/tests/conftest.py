"""The tests play real runs. `go test ./cmd/vakra -run TestThePythonPackage` starts them, with
vakra in VAKRA_PROGRAM and a scripted model, in OPENAI_BASE_URL: "m", which says "Ada"
and takes no temperature."""

import json
import os
import socket
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

STUCK = 120  # only turns a hang into a failure
HOLES = 3  # vakra's exit code


def vakra_program() -> str:
    if "VAKRA_PROGRAM" not in os.environ:
        pytest.skip("run go test ./cmd/vakra -run TestThePythonPackage")
    return os.environ["VAKRA_PROGRAM"]


def command(*args: str | Path) -> str:
    return subprocess.check_output([vakra_program(), *args], text=True, timeout=STUCK)


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Run:
    """`vakra run`, waiting for the queue "mine"."""

    def __init__(self, out: Path, *args: str | Path) -> None:
        self.out = out
        self.process = subprocess.Popen(
            [vakra_program(), "run", "--out", out, *args],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        said = ""
        for line in self.process.stderr or []:
            said += line
            if "Remote agents connect to " in line:
                self.address = line.split("connect to ")[1].split()[0]
                return
        pytest.fail(said)

    def episodes(self, code: int = 0) -> list[dict[str, Any]]:
        """Wait for the run's end."""
        _, said = self.process.communicate(timeout=STUCK)
        assert self.process.returncode == code, said
        with (self.out / "episodes.jsonl").open() as lines:
            return [json.loads(line) for line in lines]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


Start = Callable[..., Run]


@pytest.fixture
def start(tmp_path: Path) -> Iterator[Start]:
    runs = []

    def start(*args: str | Path, tasks: int = 1, capability: str = "2", out: str = "out") -> Run:
        chosen = ["--agent", "remote:mine", "--domain", "ferry_line", "--capability", capability]
        chosen = [*chosen, "--limit", str(tasks)] if tasks else []
        runs.append(Run(tmp_path / out, *chosen, *args))
        return runs[-1]

    yield start
    for run in runs:
        run.kill()


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("VAKRA_TLS_CA", "VAKRA_TOKEN", "LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.delenv(name, raising=False)


class Server:
    """`vakra env`, on the built-in suite's domain ferry_line."""

    def __init__(self, *args: str | Path) -> None:
        self.process = subprocess.Popen(
            [vakra_program(), "env", "--domain", "ferry_line", *args],
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()
        assert self.address, "vakra env did not start"

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


Serve = Callable[..., Server]


@pytest.fixture
def serve() -> Iterator[Serve]:
    servers = []

    def serve(*args: str | Path) -> Server:
        servers.append(Server(*args))
        return servers[-1]

    yield serve
    for server in servers:
        server.kill()
