"""Event loops in the background, which last as long as the process.

A client that an agent keeps between plays is bound to the loop that first used it.
"""

import asyncio
import threading
from contextlib import suppress

_loops: dict[str, tuple[asyncio.AbstractEventLoop, threading.Thread]] = {}
_starting = threading.Lock()


def background_loop(name: str) -> asyncio.AbstractEventLoop:
    with _starting:
        if name not in _loops or not _loops[name][1].is_alive():  # as after a fork
            loop = asyncio.new_event_loop()
            thread = threading.Thread(target=_run, args=[loop], name=name, daemon=True)
            thread.start()
            _loops[name] = loop, thread
        return _loops[name][0]


def _run(loop: asyncio.AbstractEventLoop) -> None:
    asyncio.set_event_loop(loop)
    while True:
        # asyncio lets these two out of a task. Whoever awaits it gets them as well.
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()
