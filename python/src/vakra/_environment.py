"""`vakra env`, for a trainer that calls its own model.

An episode is held by its claim's stream, so it needs no heartbeat however long the model
takes, and a trainer that dies frees all of its episodes at once.
"""

import http.client
import itertools
import json
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import grpc

from vakra import _wire
from vakra._access import Access, find_access
from vakra._episode import Episode
from vakra._errors import Hole, SetupError
from vakra._gateway import Gateway
from vakra._hold import MAX_TEXT_BYTES, Hold, reason, too_long

_T = TypeVar("_T")

_RETRY_SECONDS = 0.2
_LIST_SECONDS = 60
# No other server, and no later try, would answer otherwise.
_REFUSALS = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.UNIMPLEMENTED,
)


@dataclass(frozen=True)
class Task:
    """A task that an environment serves."""

    id: str
    capability: int
    domain: str
    query: str

    @property
    def name(self) -> str:
        """What tells it from every other task of its suite."""
        return f"{self.capability}/{self.domain}/{self.id}"


@dataclass(frozen=True)
class Result:
    """How a rollout ended."""

    status: str
    """As in a run's outputs, or "hole" if it was not judged."""
    reward: float | None = None
    """`strict`. It is None after a hole or a timeout: leave such a rollout out."""
    score: int | None = None
    strict: int | None = None
    failure: str | None = None
    steps_reached: float | None = None
    """The share of gold's steps that the agent reached."""
    policy_ok: bool | None = None


class Rollout(Episode):
    """An episode that ends with a reward. Leaving its `with` block gives up one that has not."""

    _result: Result | None = None

    def answer(self, text: str) -> Result:
        """End the episode. If it has already ended, as at its step limit, that ending stands."""
        if too_long(text):
            return self.fail(f"the answer is over {MAX_TEXT_BYTES >> 20} MiB")
        return self._end(answer=text)

    def fail(self, why: str) -> Result:
        """End the episode as the model's own failure, such as a reply that never ends."""
        return self._end(error=reason(why))

    def close(self) -> None:
        self._result = self._result or Result("hole")
        self._hold.release()

    def __enter__(self) -> "Rollout":  # noqa: PYI034, since Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _end(self, **report: str) -> Result:
        # A call whose reply was lost may have left the server's episode open. It is not the model's.
        if self._result is None and not self._hold.given_back:
            self._result = _result(self._hold.report(**report))
        self.close()
        assert self._result
        return self._result


def _result(reply: Any) -> Result:
    if reply is None or reply.hole:
        return Result("hole")
    fields = ("reward", "score", "strict", "failure", "steps_reached", "policy_ok")
    known = {name: getattr(reply, name) for name in fields if reply.HasField(name)}
    return Result(_wire.status_name(reply.status), **known)


class _Away(Exception):
    """A server cannot be reached, is stopping or is full."""


class Environment:
    """One or more `vakra env` of the same suite, which take turns. Any thread may use it."""

    def __init__(
        self,
        addresses: str | Sequence[str],
        *,
        ca: str | os.PathLike[str] | None = None,
        token: str | None = None,
        insecure: bool = False,
        patience: float = 120,
    ) -> None:
        """addresses are as the servers print them, in a list or with commas between."""
        listed = addresses.split(",") if isinstance(addresses, str) else addresses
        if not listed:
            raise SetupError("no address is given; give what `vakra env` prints")
        accesses = [find_access(address, ca, token, insecure) for address in listed]
        self._servers = [(access, Gateway(access)) for access in accesses]
        self._turns, self._patience, self._closed = itertools.count(), patience, False

    def tasks(self) -> list[Task]:
        return self._ask(lambda access, _: _list_tasks(access))

    def open(self, task: Task | str) -> Rollout:
        """Open a fresh episode of a task, which may be given by its name or id.

        Raises Hole if no server has taken it within `patience` seconds.
        """
        name = task.name if isinstance(task, Task) else task
        return self._ask(lambda _, gateway: _open(gateway, name))

    def close(self) -> None:
        """Give up every rollout that is still open."""
        self._closed = True
        for _, gateway in self._servers:
            gateway.close()

    def __enter__(self) -> "Environment":  # noqa: PYI034
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, ask: Callable[[Access, Gateway], _T]) -> _T:
        deadline, first = time.monotonic() + self._patience, next(self._turns) % len(self._servers)
        while not self._closed:
            reasons = []
            for access, gateway in self._servers[first:] + self._servers[:first]:
                try:
                    return ask(access, gateway)
                except _Away as away:
                    reasons.append(f"{access.target}: {away}")
            if time.monotonic() >= deadline:
                raise Hole(f"no vakra env can serve this now ({'; '.join(reasons)})")
            time.sleep(_RETRY_SECONDS)
        raise SetupError("the environment is closed")


def _open(gateway: Gateway, task: str) -> Rollout:
    try:
        stream = gateway.claim(task=_wire.valid(task))
        claimed = next(stream).episode
    except grpc.RpcError as error:
        raise (SetupError if error.code() in _REFUSALS else _Away)(error.details()) from None
    return Rollout(claimed, Hold(gateway, stream, claimed), claimed.url, "")


def _list_tasks(access: Access) -> list[Task]:
    # Unlike urllib, http.client follows no redirect and uses no proxy, which would see the key.
    connection = http.client.HTTPConnection(access.host, access.port, _LIST_SECONDS)
    if tls := access.tls():
        connection = http.client.HTTPSConnection(
            access.host, access.port, timeout=_LIST_SECONDS, context=tls
        )
    path = f"/{access.key}/v1/tasks" if access.key else "/v1/tasks"
    try:
        headers = {"Authorization": f"Bearer {access.token}"} if access.token else {}
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        body = response.read()
    except (OSError, http.client.HTTPException) as error:
        raise _Away(error) from None
    finally:
        connection.close()
    if response.status == 429 or response.status >= 500:
        raise _Away(response.reason)
    try:
        reply = json.loads(body)
        if response.status in (401, 403):
            raise SetupError(f"{access.target}: {reply['error']['message']}")
        return [Task(t["task"], t["capability"], t["domain"], t["query"]) for t in reply["tasks"]]
    except (ValueError, LookupError, TypeError):
        raise SetupError(f"{access.target} lists no tasks; give what `vakra env` prints") from None
