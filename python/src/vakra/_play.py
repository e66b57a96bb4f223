"""Claiming episodes, several at once, for as long as a gateway has them."""

import asyncio
import os
import re
import threading
import time
from collections import Counter
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

import grpc

from vakra import upstream
from vakra._access import find_access
from vakra._attempt import Agent, Attempt
from vakra._episode import Episode
from vakra._errors import SetupError
from vakra._gateway import Gateway
from vakra._hold import Hold, log
from vakra._loops import background_loop
from vakra._relay import Relay

if TYPE_CHECKING:
    from typing_extensions import Unpack

CONCURRENCY = 8
MAX_CONCURRENCY = 4096  # each episode takes three threads
PATIENCE = 120.0
_RETRY_SECONDS = 0.25
_IDLE_SECONDS = 1.0
_SIGNAL_SECONDS = 0.1
_REFUSALS = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.UNIMPLEMENTED,
)
# gRPC gives a certificate that it refuses the same code as a gateway that is down.
_UNTRUSTED = re.compile("(?i)certificate.verify.failed|peer name|hostname verification")


class Options(TypedDict, total=False):
    concurrency: int | None
    model: str
    run: str
    patience: float
    forever: bool
    ca: str | os.PathLike[str] | None
    token: str | None
    insecure: bool


@dataclass(frozen=True)
class Played:
    finished: bool
    """True if the gateway had no more episodes, and false if it stayed away."""
    endings: dict[str, int]
    """This process's episodes, counted by status, "hole" or "given_back"."""


def play(agent: Agent | type, address: str, name: str, **options: "Unpack[Options]") -> Played:
    """Have agent play the episodes of `--agent remote:NAME` until there are no more.

    agent is a function of an Episode, or a subclass of upstream's AgentInterface.
    Async agents share one event loop in the background, so this works in a notebook.

    Options:
        concurrency: episodes at once; 8, or 1 for a class.
        model: `episode.model`, for a run that gives the agent none.
        run: play only this run's episodes.
        patience: seconds to wait for a gateway that is away; 120.
        forever: wait for further runs, and for the gateway whatever the patience.
        ca, token: in place of VAKRA_TLS_CA and VAKRA_TOKEN.
        insecure: allow a token beyond loopback without TLS.

    Raises SetupError if the gateway refuses the agent, or was never reached.
    """
    player = _Player(agent, address, name, background_loop("vakra agents"), **options)
    try:
        played = player.start()
        # A wait with no end sleeps through a Ctrl-C that came just before it, or to another thread.
        while not played.done():
            wait([played], _SIGNAL_SECONDS)
        return played.result()
    finally:
        player.close()


async def play_async(
    agent: Agent | type, address: str, name: str, **options: "Unpack[Options]"
) -> Played:
    """`play`, with async agents on the caller's event loop. Cancelling it gives the
    episodes in play back."""
    player = _Player(agent, address, name, asyncio.get_running_loop(), **options)
    try:
        return await asyncio.wrap_future(player.start())
    finally:
        player.close()


class _Player:
    """A thread for each slot, which claims an episode and waits for it to be over."""

    def __init__(
        self,
        agent: Agent | type,
        address: str,
        name: str,
        loop: asyncio.AbstractEventLoop,
        *,
        concurrency: int | None = None,
        model: str = "",
        run: str = "",
        patience: float = PATIENCE,
        forever: bool = False,
        ca: str | os.PathLike[str] | None = None,
        token: str | None = None,
        insecure: bool = False,
    ) -> None:
        if concurrency is None:
            # Upstream plays one task at a time, so its agents may block or share state.
            concurrency = 1 if isinstance(agent, type) else CONCURRENCY
        if not 1 <= concurrency <= MAX_CONCURRENCY:
            raise SetupError(f"concurrency is {concurrency}; give 1 to {MAX_CONCURRENCY}")
        if not patience >= 0:
            raise SetupError(f"patience is {patience}; give 0 or more seconds")
        if not callable(agent):
            raise SetupError(
                f"the agent is a {type(agent).__name__}; give a function of an episode, "
                "or a subclass of AgentInterface and not an instance"
            )
        self._agent = upstream.adapt(agent) if isinstance(agent, type) else agent
        self._access = access = find_access(address, ca, token, insecure)
        self._queue, self._run = name.removeprefix("remote:"), run
        self._model, self._loop, self._slots = model, loop, concurrency
        self._patience, self._forever = float("inf") if forever else patience, forever
        self._gateway = Gateway(access)
        self._relay = Relay(access) if access.ca or access.token else None

        self._result: Future[Played] = Future()
        self._result.set_running_or_notify_cancel()
        self._no_more = threading.Event()  # nothing more is to be claimed
        self._probing = threading.Lock()
        self._lock = threading.Lock()
        self._waiting: set[Any] = set()  # the streams of claims that have no episode yet
        self._endings: Counter[str] = Counter()
        self._finished = False
        self._complaint = ""

    def start(self) -> Future[Played]:
        threading.Thread(target=self._lead, name="vakra", daemon=True).start()
        return self._result

    def close(self) -> None:
        self._no_more.set()
        # These go first, or each could take an episode that we give back, and use up its attempts.
        with self._lock:
            for stream in self._waiting:
                stream.cancel()
        self._gateway.close()
        if self._relay:
            self._relay.close()

    def _lead(self) -> None:
        try:
            if why := self._await_gateway():
                raise SetupError(f"cannot connect to {self._access.target}: {why}")
            log.info("playing as remote:%s, %d at once", self._queue, self._slots)
            slots = [threading.Thread(target=self._fill, daemon=True) for _ in range(self._slots)]
            for slot in slots:
                slot.start()
            for slot in slots:
                slot.join()
        except BaseException as error:
            self._abandon(error)
        with self._lock:
            if not self._result.done():
                self._result.set_result(Played(self._finished, dict(self._endings)))

    def _abandon(self, error: BaseException) -> None:
        self._no_more.set()
        with self._lock:
            if not self._result.done():
                self._result.set_exception(error)

    def _fill(self) -> None:
        try:
            while not self._no_more.is_set():
                if why := self._claim():
                    self._recover(why)
        except BaseException as error:
            self._abandon(error)

    def _claim(self) -> str:
        """Play one episode if there is one. Return why the gateway could not say."""
        try:
            with self._lock:
                if self._no_more.is_set():
                    return ""
                stream = self._gateway.claim(queue=self._queue, run=self._run, sends_log=True)
                self._waiting.add(stream)
            try:
                reply = next(stream, None)
            finally:
                with self._lock:
                    self._waiting.remove(stream)
        except grpc.RpcError as error:
            if error.code() in _REFUSALS:
                raise SetupError(f"{self._access.target} refuses: {error.details()}") from None
            return error.details() or "the claim failed"
        if reply is None or reply.stopping:
            return "the gateway is stopping"
        if reply.finished and self._forever:
            self._no_more.wait(_IDLE_SECONDS)
            return ""
        if reply.finished:
            self._finished = True
            self._no_more.set()
            return ""
        self._complaint = ""
        ending = self._play(Hold(self._gateway, stream, reply.episode), reply.episode)
        with self._lock:
            self._endings[ending] += 1
        return ""

    def _play(self, hold: Hold, claimed: Any) -> str:
        if not claimed.messages:
            raise SetupError("the gateway is older than this package; upgrade vakra")
        relayed = self._relay and self._relay.serving(claimed.url, hold.give_back)
        with relayed or nullcontext(claimed.url) as url:
            episode = Episode(claimed, hold, url, self._model)
            return Attempt(hold, url, self._loop, self._abandon).play(self._agent, episode)

    def _recover(self, why: str) -> None:
        # Slots take turns, so a gateway that is down gets one probe at a time.
        if self._no_more.wait(_RETRY_SECONDS):
            return
        with self._probing:
            if self._no_more.is_set():
                return
            if self._await_gateway():
                self._no_more.set()
            else:
                self._complain("claiming again after: %s", why)

    def _await_gateway(self) -> str:
        """Return nothing once the gateway answers, or else why it does not."""
        # A key ends with its process, so there is nothing to wait for.
        patience = 0 if self._access.key else self._patience
        deadline = time.monotonic() + patience
        while why := self._gateway.why_unreachable():
            if _UNTRUSTED.search(why):
                raise SetupError(
                    f"cannot trust {self._access.target}: {why}; VAKRA_TLS_CA must be its "
                    "cluster's ca.crt, and its host among the --host of `vakra credentials init`"
                )
            if time.monotonic() >= deadline or self._no_more.is_set():
                break
            self._complain("cannot connect to %s; trying for %g s", self._access.target, patience)
            self._no_more.wait(_RETRY_SECONDS)
        return why

    def _complain(self, complaint: str, *details: object) -> None:
        """Say once what every slot and every try would say."""
        if complaint != self._complaint:
            log.warning(complaint, *details)
        self._complaint = complaint
