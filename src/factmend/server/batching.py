"""Gathers the requests that arrive while the models are busy into one batch."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")
MAX_BATCH = 64


class Batcher(Generic[Item, Output]):
    def __init__(self, run: Callable[[list[Item]], Sequence[Output]], executor: Executor) -> None:
        self.run, self.executor = run, executor
        self._waiting: list[tuple[Item, asyncio.Future[Output]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Output:
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await future

    async def _work(self) -> None:
        while batch := self._waiting[:MAX_BATCH]:
            del self._waiting[:MAX_BATCH]
            await self._settle(batch)

    async def _settle(self, batch: list[tuple[Item, "asyncio.Future[Output]"]]) -> None:
        try:
            outputs = await asyncio.wrap_future(self.executor.submit(self.run, [item for item, _ in batch]))
        except Exception as error:
            for job in batch:  # one bad request must not fail those that were batched with it
                if len(batch) > 1:
                    await self._settle([job])
                elif not job[1].done():
                    job[1].set_exception(error)
        else:
            for (_, future), output in zip(batch, outputs, strict=True):
                if not future.done():
                    future.set_result(output)
