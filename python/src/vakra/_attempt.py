"""An agent's turn at one episode, and what the gateway is told of it."""

import asyncio
import concurrent.futures
import inspect
import json
import threading
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress

from vakra import _errors
from vakra._episode import Episode
from vakra._hold import MAX_TEXT_BYTES, Hold, log, reason, too_long

Agent = Callable[[Episode], object]
"""A function, plain or async, that returns the answer: text, or a value for JSON."""

GIVEN_BACK = "given_back"
_GRACE_SECONDS = 1  # for an agent to clean up once its episode is over
_CANCELLED = (asyncio.CancelledError, concurrent.futures.CancelledError)


class Attempt:
    def __init__(
        self,
        hold: Hold,
        url: str,
        loop: asyncio.AbstractEventLoop,
        abandon: Callable[[BaseException], None],
    ) -> None:
        """url is the base of the episode's own. abandon ends the whole play."""
        self._hold, self._url, self._loop, self._abandon = hold, url, loop, abandon
        self._answering = threading.Event()
        self._ending = ""

    def play(self, agent: Agent, episode: Episode) -> str:
        """Return how the episode ended, even if the agent never does."""
        # A thread cannot be killed. As a daemon of its own, it can be left behind.
        thread = threading.Thread(
            target=self._act, args=[agent, episode], name=self._hold.name, daemon=True
        )
        thread.start()
        ended = self._hold.wait()
        if self._answering.is_set():
            thread.join()
            return self._ending or GIVEN_BACK
        # The first ending stands, so this only asks what it was, and sends the log.
        ending = self._hold.answer(hole="the episode was over") if ended else ""
        thread.join(_GRACE_SECONDS)
        if thread.is_alive():
            log.warning("%s is over, and its agent is left running", self._hold.name)
        return ending or GIVEN_BACK

    def _act(self, agent: Agent, episode: Episode) -> None:
        try:
            answer = agent(episode)
            if inspect.isawaitable(answer):
                running = asyncio.run_coroutine_threadsafe(self._await(answer), self._loop)
                answer = running.result()
            report = {"answer": _text(answer)}
        except BaseException as error:
            report = self._blame(error)
        if report and not self._hold.over.done():
            self._answering.set()
            self._ending = self._hold.answer(**report)

    async def _await(self, answer: Awaitable[object]) -> object:
        task = asyncio.current_task()
        assert task

        def cancel(_: object) -> None:
            with suppress(RuntimeError):  # the caller's loop has closed
                self._loop.call_soon_threadsafe(task.cancel)

        self._hold.over.add_done_callback(cancel)
        return await answer

    def _blame(self, error: BaseException) -> dict[str, str]:
        """Return what to tell the gateway, which is nothing unless the error is the
        agent's own or its report of a hole."""
        if self._hold.over.done():
            return {}
        causes = list(_errors.causes(error))
        for cause in causes:
            if isinstance(cause, _errors.SetupError):
                self._abandon(cause)
                return {}
            if isinstance(cause, _errors.Hole):
                log.warning("%s is a hole: %s", self._hold.name, cause)
                return {"hole": reason(str(cause))}
        why = reason(_errors.describe(error))
        if isinstance(error, _CANCELLED) or any(
            _errors.is_the_machines(cause) or _errors.is_the_gateways(cause, self._url)
            for cause in causes
        ):
            self._hold.give_back(why)
            return {}
        for cause in causes:
            if _errors.is_a_refusal(cause, self._url):
                why = _errors.describe(cause).replace(self._url, "{url}")
                self._abandon(_errors.SetupError(f"the gateway refuses the agent's call: {why}"))
                return {}
        log.error("%s failed", self._hold.name, exc_info=error)
        self._hold.note("".join(traceback.format_exception(error)))
        return {"error": why}


def _text(answer: object) -> str:
    if answer is None:
        raise TypeError("the agent returned None; return its answer")
    try:
        text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    except TypeError as error:
        raise TypeError(f"the agent's answer is neither text nor JSON: {error}") from None
    if too_long(text):
        raise ValueError(f"the agent's answer is over {MAX_TEXT_BYTES >> 20} MiB")
    return text
