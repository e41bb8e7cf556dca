"""Draw in a second process, so that the tablets' calls share no interpreter with a report's pictures."""

import logging
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from multiprocessing import get_context
from threading import Lock
from typing import TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
logger = logging.getLogger(__name__)

_prepare: Callable[[], None] | None = None
_starting = Lock()


def enable(prepare: Callable[[], None]) -> None:
    """From now on `run` uses a process, which starts when first needed and calls `prepare`."""
    global _prepare
    _prepare = prepare


def run(work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    """`work` is a module's function that uses no database and changes nothing.

    Whatever fails over there is done again here, so an error comes with its own traceback.
    """
    if _prepare is None:
        return work(*arguments)
    try:
        with _starting:
            pending = _process(_prepare).submit(work, *arguments)
        return pending.result()
    except Exception as error:
        failure = type(error)
    if failure is BrokenProcessPool:
        _process.cache_clear()
    result = work(*arguments)
    logger.warning("The drawing process failed with %s, so the web process drew instead", failure.__name__)
    return result


@cache
def _process(prepare: Callable[[], None]) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), initializer=prepare)
