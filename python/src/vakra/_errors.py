"""The package's exceptions, and whose fault any exception is."""

import asyncio
import errno
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


class Hole(Exception):
    """Raise it if the agent could not play through no fault of its own, such as an
    outage at its provider. The episode is not scored until the run is repeated."""


class SetupError(Exception):
    """Nothing can be played as things are set up. It ends `play`, even if an agent
    raises it, and the episodes in play are given back."""


class EpisodeOver(asyncio.CancelledError):
    """The episode has ended or is no longer ours, so the agent should stop.

    It is a cancellation, since frameworks show an Exception to their model and go on.
    """


def causes(error: BaseException) -> Iterator[BaseException]:
    """Yield error and all that it wraps, as frameworks and task groups do."""
    waiting, seen = [error], set()
    while waiting:
        if id(error := waiting.pop()) in seen:
            continue
        seen.add(id(error))
        yield error
        cause = error.__cause__ if error.__suppress_context__ else error.__context__
        members = getattr(error, "exceptions", None)
        inner = [cause, *members] if isinstance(members, tuple | list) else [cause]
        waiting += [e for e in inner if isinstance(e, BaseException)]


_EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOSPC)


def is_the_machines(error: BaseException) -> bool:
    """Whether the machine ran out of something that all its episodes share."""
    if isinstance(error, OSError):
        return error.errno in _EXHAUSTED
    if isinstance(error, RuntimeError):
        return str(error) == "can't start new thread"
    return isinstance(error, MemoryError)


def is_the_gateways(error: BaseException, episode_url: str) -> bool:
    """Whether a request to the episode's URLs got no reply, or one that is no
    complaint about the request."""
    status = _status(error, episode_url)
    if status == _NO_REPLY:
        # An SDK's error for an event in a stream has a request and a body.
        return getattr(error, "body", None) is None
    if status == 404:  # a gateway has taken the place of one whose loss is not yet noticed
        return bool(re.search("unknown_episode|no episode with", _body(error)))
    return status is not None and (status in (410, 429) or status >= 500)


def is_a_refusal(error: BaseException, episode_url: str) -> bool:
    """Whether a model, a path or a temperature was refused, as it will be in every episode."""
    status, body = _status(error, episode_url), _body(error)
    if status == 400 and "tool_use_failed" not in body:
        return "temperature" in body and bool(re.search("(?i)support|deprecated", body))
    return status in (401, 403, 404)


_NO_REPLY = 0


def _status(error: Any, episode_url: str) -> int | None:
    """Return None unless error is of a request to the episode's URLs. It goes by the
    attributes that httpx, requests and the SDKs built on them share."""
    with suppress(AttributeError, RuntimeError):  # httpx's, if it has no request
        if str(error.request.url).startswith(episode_url):
            return int(getattr(getattr(error, "response", None), "status_code", _NO_REPLY))
    return None


def _body(error: Any) -> str:
    with suppress(AttributeError, RuntimeError):  # httpx's, if it was not read
        return str(error.response.text)
    return ""


def describe(error: BaseException) -> str:
    members: Any = getattr(error, "exceptions", None)
    if isinstance(members, tuple) and len(members) == 1 and isinstance(members[0], BaseException):
        return describe(members[0])  # a task group's own words say nothing
    name = type(error).__name__
    with suppress(Exception):  # its __str__ is the agent's code too
        return f"{name}: {error}" if str(error) else name
    return name
