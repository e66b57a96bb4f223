"""Our hold on one episode: its claim's stream, and the calls made under it."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import grpc

from vakra import _wire
from vakra._errors import EpisodeOver
from vakra._gateway import Gateway

log = logging.getLogger("vakra")

_MAX_LOG = 8 << 10  # the gateway keeps no more
_MAX_REASON = 4000
MAX_TEXT_BYTES = 15 << 20  # leaves room for the rest of a request


def too_long(text: str) -> bool:
    return len(text.encode(errors="replace")) > MAX_TEXT_BYTES


def reason(why: str) -> str:
    """Fit an error or a hole to a report, where an empty one would pass for an answer."""
    return why[:_MAX_REASON] or "no reason given"


class Hold:
    def __init__(self, gateway: Gateway, stream: Any, claimed: Any) -> None:
        self.name = f"{claimed.key.capability}/{claimed.key.domain}/{claimed.key.task}"
        self.over: Future[None] = Future()
        self.given_back = False
        self._gateway, self._stream, self._token = gateway, stream, claimed.token
        self._lock = threading.RLock()
        self._log = ""
        # One worker keeps calls in the order in which they were made.
        self._calls = ThreadPoolExecutor(1, "vakra tools")

    def wait(self) -> bool:
        """Block until the episode is over. Return whether the gateway said so."""
        try:
            for _ in self._stream:
                pass
        except grpc.RpcError:
            return False
        finally:
            self._end()
        return True

    def give_back(self, why: str) -> None:
        """Let go, so that nothing that the agent does from now on is scored."""
        self.given_back = True
        if self._end():
            log.warning("%s is given back: %s", self.name, why)
            self._stream.cancel()

    def release(self) -> None:
        """Let go of an episode that nobody waits for."""
        self._end()
        self._stream.cancel()

    def call(self, name: str, arguments: str) -> Future[Any]:
        if too_long(f"{name}{arguments}"):
            raise ValueError(f"a call's arguments are over {MAX_TEXT_BYTES >> 20} MiB")
        with self._lock:
            if self.over.done():
                raise EpisodeOver("the episode is over")
            return self._calls.submit(self._call, name, arguments)

    def note(self, text: str) -> None:
        with self._lock:
            self._log = (self._log + text)[-_MAX_LOG:]

    def answer(self, **fields: str) -> str:
        """Return how the episode ended, or nothing if it was given back."""
        if (reply := self.report(**fields)) is None:
            return ""
        return "hole" if reply.hole else _wire.status_name(reply.status)

    def report(self, **fields: str) -> Any:
        """Return the reply to an answer, or None if the episode was given back."""
        try:
            return self._gateway.answer(self._token, log=self._log, **fields)
        except grpc.RpcError as error:
            if self.over.done() and error.code() == grpc.StatusCode.ABORTED:
                log.warning("%s: %s", self.name, error.details())
            self.give_back(error.details() or "the answer was not taken")
            return None

    def _call(self, name: str, arguments: str) -> Any:
        if self.over.done():
            raise EpisodeOver("the episode is over")
        try:
            reply = self._gateway.call_tool(self._token, name, arguments)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.FAILED_PRECONDITION:
                self._end()
            else:  # it may or may not have run, so it cannot be sent again
                self.give_back(error.details() or "a tool call failed")
            raise EpisodeOver(error.details()) from None
        if reply.step_limit:
            self._end()
            raise EpisodeOver("the agent has used its steps")
        return reply

    def _end(self) -> bool:
        """Return whether this was the first ending."""
        with self._lock:
            if self.over.done():
                return False
            self._calls.shutdown(wait=False)
            self.over.set_result(None)
            return True
