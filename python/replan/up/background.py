"""An anytime search that goes on while its plans are being read."""

import atexit
from collections.abc import Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any

from .._native import Canceller
from ..planner import Planner
from ..results import Improvement, Result


class BackgroundSearch:
    """Its reader may walk away, so its thread is a daemon: Python would wait at exit for any other, for ever."""

    def __init__(self, planner: Planner, settings: dict[str, Any]) -> None:
        self._canceller = Canceller()
        self._found: SimpleQueue[Improvement | None] = SimpleQueue()
        self._answer: Future[Result] = Future()
        self._thread = Thread(target=self._run, args=(planner, settings), daemon=True)
        self._thread.start()
        atexit.register(self._stop)

    def __iter__(self) -> Iterator[Improvement]:
        return iter(self._found.get, None)

    def close(self) -> None:
        self._stop()
        atexit.unregister(self._stop)

    def result(self) -> Result:
        return self._answer.result()

    def _stop(self) -> None:
        self._canceller.cancel()
        self._thread.join()

    def _run(self, planner: Planner, settings: dict[str, Any]) -> None:
        try:
            answer = planner.solve(anytime=True, canceller=self._canceller, on_plan=self._found.put, **settings)
            self._answer.set_result(answer)
        except BaseException as error:
            self._answer.set_exception(error)
        finally:
            self._found.put(None)
