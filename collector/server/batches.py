"""Group commit: requests that wait together are carried out together."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from inkcalc.collector.server.uploads import Upload

_TURN_SECONDS = 0.02
"""A batch starts no sooner than this after the last began. A lone request does not wait; a busy room's share a thread
hop, a run of the network and the disk's syncs."""
_MOST = 32
"""Requests in one batch, none of which is answered before all are done."""


class Batches:
    """`work` runs on one thread at a time, and gives each upload its reply or an exception to raise.

    It must be safe to repeat: if it fails as a whole, it is tried on each upload alone, so only the one at fault fails.
    """

    def __init__(self, work: Callable[[list[Upload]], Sequence[Any]]) -> None:
        self._work = work
        self._waiting: list[tuple[Upload, asyncio.Future[Any]]] = []
        self._runner: asyncio.Task[None] | None = None

    async def __call__(self, upload: Upload) -> Any:
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((upload, future))
        if not self._runner or self._runner.done():
            self._runner = asyncio.create_task(self._run())
        if isinstance(outcome := await future, Exception):
            raise outcome
        return outcome

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch, self._waiting, began = self._waiting[:_MOST], self._waiting[_MOST:], loop.time()
            outcomes = await loop.run_in_executor(None, self._outcomes, [upload for upload, _ in batch])
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if not future.cancelled():
                    future.set_result(outcome)
            if len(self._waiting) < _MOST:
                await asyncio.sleep(began + _TURN_SECONDS - loop.time())

    def _outcomes(self, uploads: list[Upload]) -> Sequence[Any]:
        try:
            return self._work(uploads)
        except Exception as error:  # handed to the request that it belongs to
            return [error] if len(uploads) == 1 else [self._outcomes([upload])[0] for upload in uploads]
