"""The command line, and the package as pip installs it."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from conftest import STUCK, Start

import vakra
from vakra._cli import load

PROJECT = Path(__file__).parents[1]
AGENT = """
import signal
import threading

def solve(episode):
    return episode.tools[0].name

def stall(episode):
    signal.raise_signal(signal.SIGINT)  # the system may give Ctrl-C to any thread
    threading.Event().wait()
"""


@pytest.mark.parametrize(
    ("target", "why"),
    [
        ("solve", "not MODULE:AGENT"),
        ("no_such.module:solve", "no module no_such.module"),
        ("no_such.py:solve", "no file no_such.py"),
        (".relative:solve", "no name for a module"),
        ("json:solve", "json has nothing called solve"),
        ("json.py:solve", "another module is called json"),
    ],
)
def test_an_agent_that_is_not_there_is_named(
    target: str, why: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "json.py").write_text(AGENT)
    with pytest.raises(vakra.SetupError, match=why):
        load(target)


def test_ctrl_c_gives_back_the_episode_of_an_agent_that_blocks(
    start: Start, tmp_path: Path
) -> None:
    (tmp_path / "mine.py").write_text(AGENT)
    run = start()
    play = [sys.executable, "-m", "vakra", run.address, "mine"]
    assert subprocess.call([*play, f"{tmp_path}/mine.py:stall"], timeout=STUCK) == 130
    subprocess.run([*play, "mine:solve"], cwd=tmp_path, check=True, timeout=STUCK)
    assert [(e["status"], len(e["faults"])) for e in run.episodes()] == [("answered", 1)]


@pytest.mark.skipif(
    not os.environ.get("VAKRA_TEST_PIP"), reason="it downloads packages: set VAKRA_TEST_PIP=1"
)
@pytest.mark.parametrize("source", ["a clone", "a git URL, with the oldest protobuf"])
def test_it_installs_with_pip_and_plays_elsewhere(
    start: Start, tmp_path: Path, source: str
) -> None:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def call(*args: str | Path, cwd: Path = tmp_path) -> None:
        subprocess.run(args, cwd=cwd, env=env, check=True, timeout=5 * STUCK)

    clone = tmp_path / "clone"
    shutil.copytree(PROJECT, clone / "python")
    wanted: list[str | Path] = [clone / "python"]
    if source != "a clone":
        call("git", "init", "-q", cwd=clone)
        call("git", "add", ".", cwd=clone)
        call(
            "git", "-c", "user.name=t", "-c", "user.email=t@t.invalid", "commit", "-qm.", cwd=clone
        )
        wanted = [f"vakra @ git+{clone.as_uri()}#subdirectory=python", "protobuf==3.19.*"]
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv" / "bin" / "python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", *wanted)
    shutil.rmtree(clone)

    (tmp_path / "mine.py").write_text(AGENT)
    run = start(tasks=2)
    call(python, "-m", "vakra", run.address, "mine", "mine:solve")
    assert [e["status"] for e in run.episodes()] == ["answered", "answered"]
    assert list((tmp_path / "venv").glob("lib/*/site-packages/vakra/py.typed"))
