"""A port on loopback that adds TLS and the token to an episode's requests.

Each SDK and MCP client has its own way to take a CA and a header, or none. With the
relay they need only a URL, and the token stays out of the agent's hands. The machine's
other users can reach the port, so it serves only the URLs of episodes in play, which
are secret.
"""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import unquote, urlsplit

from vakra._access import Access
from vakra._loops import background_loop

_MAX_HEAD_BYTES = 32 << 10  # the gateway's own limit
_HEAD_SECONDS = _CONNECT_SECONDS = 30
_REQUEST_LINE = re.compile(rb"[A-Z]+ (?P<path>(?P<episode>/v1/episodes/\w+)/[!-~]*) HTTP/1\.[01]")
_HEADER = re.compile(rb"(?P<name>[\w.-]+):[^\r\n\0]*")
_REPLACED = (b"host", b"authorization", b"x-api-key", b"connection")


def rewrite(head: bytes, access: Access) -> tuple[str, bytes] | None:
    """Return the path of a request's episode and its head for the gateway, or None
    if it is not plainly within an episode."""
    first, *lines = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
    request = _REQUEST_LINE.fullmatch(first)
    if not request or ".." in unquote(request["path"].decode()):
        return None
    # Only a connection's first request is read, so it must be its last.
    kept = [first, f"Host: {access.target}".encode(), b"Connection: close"]
    if bearer := access.key or access.token:
        kept.append(f"Authorization: Bearer {bearer}".encode())
    for line in lines:
        if not (header := _HEADER.fullmatch(line)):
            return None
        if header["name"].lower() not in _REPLACED:
            kept.append(line)
    return request["episode"].decode(), b"\r\n".join([*kept, b"", b""])


class Relay:
    def __init__(self, access: Access) -> None:
        self._access, self._tls = access, access.tls()
        self._episodes: dict[str, Callable[[str], None]] = {}
        self._requests: set[asyncio.Task[None]] = set()  # a loop's own set is weak
        # Not the agents' loop, which one of them may block with a request to us.
        self._loop = background_loop("vakra relay")
        starting = asyncio.start_server(
            self._accept, "127.0.0.1", 0, limit=_MAX_HEAD_BYTES, backlog=4096
        )
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self._port = self._server.sockets[0].getsockname()[1]

    @contextmanager
    def serving(self, url: str, lost: Callable[[str], None]) -> Iterator[str]:
        """Yield the URL that stands for an episode's. lost is told if one of its
        requests cannot be delivered."""
        path = urlsplit(url).path
        self._episodes[path] = lost
        try:
            yield f"http://127.0.0.1:{self._port}{path}"
        finally:
            del self._episodes[path]

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._server.close)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = self._loop.create_task(self._serve(reader, writer))
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)

    async def _serve(self, agent: asyncio.StreamReader, to_agent: asyncio.StreamWriter) -> None:
        unreadable = (OSError, EOFError, asyncio.LimitOverrunError, asyncio.TimeoutError)
        with closing(to_agent), suppress(*unreadable):
            head = await asyncio.wait_for(agent.readuntil(b"\r\n\r\n"), _HEAD_SECONDS)
            episode, head = rewrite(head, self._access) or ("", b"")
            if not (lost := self._episodes.get(episode)):
                to_agent.write(_GONE)
                # Closing on a body that is unread would reset the connection.
                await asyncio.wait_for(_copy(agent, None), _HEAD_SECONDS)
                return
            try:
                connecting = asyncio.open_connection(
                    self._access.host, self._access.port, ssl=self._tls
                )
                gateway, to_gateway = await asyncio.wait_for(connecting, _CONNECT_SECONDS)
            except (OSError, asyncio.TimeoutError) as error:
                lost(f"cannot reach the gateway: {error!r}")
                return
            with closing(to_gateway):
                to_gateway.write(head)
                asking = asyncio.create_task(_copy(agent, to_gateway))
                replying = asyncio.create_task(_copy(gateway, to_agent))
                await asyncio.wait([asking, replying], return_when="FIRST_COMPLETED")
                if replying.done() and not asking.done() and not replying.result():
                    lost("the gateway closed a connection with no reply")
                asking.cancel()
                replying.cancel()


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter | None) -> bool:
    """Copy until the source ends, and return whether it had anything."""
    anything = False
    with suppress(OSError):
        while data := await source.read(1 << 16):
            anything = True
            # A gateway that refuses a large request stops reading, and still replies.
            if sink and not sink.is_closing():
                with suppress(OSError):
                    sink.write(data)
                    await sink.drain()
    return anything


_GONE_BODY = (
    b'{"error": {"message": "no episode in play has this URL", '
    b'"type": "invalid_request_error", "code": "episode_ended"}}'
)
_GONE = (
    b"HTTP/1.1 410 Gone\r\nContent-Type: application/json\r\nConnection: close\r\n"
    b"Content-Length: %d\r\n\r\n%s" % (len(_GONE_BODY), _GONE_BODY)
)
