"""The command line, of `python -m vakra` and of an agent's own script."""

import argparse
import functools
import importlib
import logging
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from vakra._attempt import Agent
from vakra._errors import SetupError
from vakra._hold import log
from vakra._play import CONCURRENCY, PATIENCE, play


def main(agent: Agent | type | None = None) -> NoReturn:
    """Play as the command line says: `ADDRESS NAME [options]`. With no agent, a third
    argument names it.

    Exits with 0 if the run has finished or its gateway stays away, with 1 after a
    SetupError, and with 130 after Ctrl-C.
    """
    options = vars(_parser(names_agent=agent is None).parse_args())
    # gRPC's handlers would run, and complain, in each process that an agent forks.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    try:
        if agent is None:
            agent = load(options.pop("agent"))
        log.setLevel(log.level or logging.INFO)
        if not log.hasHandlers():
            log.addHandler(logging.StreamHandler())
            log.propagate = False  # the agent may yet set logging up
        played = play(agent, **options)
    except SetupError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    endings = ", ".join(f"{n} {name}" for name, n in sorted(played.endings.items()))
    how = "no more episodes" if played.finished else "the gateway is gone"
    log.info("%s; played: %s", how, endings or "none")
    sys.exit(0)


def _parser(names_agent: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m vakra" if names_agent else None,
        description="Play the episodes of `vakra run --agent remote:NAME`.",
        epilog="A gateway with TLS needs VAKRA_TLS_CA and VAKRA_TOKEN.",
    )
    add = parser.add_argument
    add("address", metavar="ADDRESS", help="as vakra prints it: HOST:PORT[/KEY]")
    add("name", metavar="NAME", help="the NAME of remote:NAME")
    if names_agent:
        add(
            "agent",
            metavar="MODULE:AGENT",
            help="a function of an episode, or a subclass of AgentInterface; MODULE may be a .py file",
        )
    add(
        "--model",
        default="",
        metavar="PROVIDER/NAME",
        help="episode.model, if the run gives the agent none",
    )
    add(
        "--concurrency",
        type=int,
        metavar="N",
        help=f"episodes at once (default {CONCURRENCY}, or 1 for a class)",
    )
    add("--run", default="", help="play only this run's episodes")
    add(
        "--patience",
        type=float,
        default=PATIENCE,
        metavar="SECONDS",
        help=f"how long to wait for a gateway that is away (default {PATIENCE:g})",
    )
    add("--forever", action="store_true", help="wait for further runs, as a pod should")
    add("--insecure", action="store_true", help="send a token beyond loopback without TLS")
    return parser


def load(target: str) -> Any:
    """Find what MODULE:NAME or FILE.py:NAME names. The module's own errors pass."""
    where, _, name = target.rpartition(":")
    if not where or not name:
        raise SetupError(f"{target!r} is not MODULE:AGENT; give one such as my_agent:solve")
    folder, module = os.getcwd(), where
    if is_file := where.endswith(".py"):
        if not Path(where).is_file():
            raise SetupError(f"there is no file {where}")
        folder, module = str(Path(where).resolve().parent), Path(where).stem
    if not all(module.split(".")) or (is_file and "." in module):
        raise SetupError(f"{module!r} is no name for a module; give one such as my_agent")
    sys.path.insert(0, folder)
    try:
        loaded = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise SetupError(f"there is no module {module} in {folder} or on Python's path") from None
    if is_file and Path(getattr(loaded, "__file__", "")) != Path(where).resolve():
        raise SetupError(f"another module is called {module}; rename {where}")
    try:
        return functools.reduce(getattr, name.split("."), loaded)
    except AttributeError:
        raise SetupError(f"{where} has nothing called {name}") from None
