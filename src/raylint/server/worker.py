"""The one thread that runs the engine, so that the editor's messages are read meanwhile."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from raylint.server.session import Stale

Result = TypeVar("Result")


class Worker:
    """Unlike an executor's, its thread does not keep the process alive until its work is done."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    async def run(self, work: Callable[[], Result]) -> Result | None:
        """None if the work went stale."""
        future: Future[Result | None] = Future()
        self._waiting.put((work, future))
        return await asyncio.wrap_future(future)

    def _serve(self) -> None:
        while True:
            work, future = self._waiting.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Stale:
                    future.set_result(None)
                except Exception as error:
                    future.set_exception(error)
                except BaseException as panic:  # The native parser's panics are not Exceptions.
                    future.set_exception(RuntimeError(repr(panic)))
