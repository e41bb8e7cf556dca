"""On SQLite, which has one writer, tablets' calls queue inside the process and share their commits."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction

_Result = TypeVar("_Result")
_Write = Callable[[], Any]
_Refusals = tuple[type[Exception], ...]
_LONGEST_WAIT_SECONDS = 30
_writing = threading.Lock()
_waiting: deque[tuple[_Write, Future[Any]]] = deque()


@contextmanager
def in_turn() -> Iterator[None]:
    """SQLite has no queue: whoever finds it busy sleeps for up to 100 ms, and others overtake them.

    This is for speed alone. Transactions keep the data right, with or without it.
    """
    if connection.vendor != "sqlite":
        yield
        return
    if not _writing.acquire(timeout=_LONGEST_WAIT_SECONDS):
        raise OperationalError("database is locked")
    try:
        yield
    finally:
        _writing.release()


def commit_with_others(write: Callable[[], _Result], refusals: _Refusals) -> _Result:
    """Return once `write` is committed. Whoever has the turn commits all that wait, with one sync to disk.

    `write` must be atomic by itself, and may run in another thread. One of `refusals` goes to its own
    caller alone. Any other error fails the whole group, because SQLite may have rolled all of it back.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return write()
    outcome: Future[_Result] = Future()
    _waiting.append((write, outcome))
    with in_turn():
        if not outcome.done():
            _commit([_waiting.popleft() for _ in range(len(_waiting))], refusals)
    return outcome.result(timeout=0)


def _commit(group: list[tuple[_Write, Future[Any]]], refusals: _Refusals) -> None:
    results: dict[Future[Any], Any] = {}
    refused: dict[Future[Any], Exception] = {}
    try:
        with transaction.atomic():
            for write, outcome in group:
                try:
                    results[outcome] = write()
                except refusals as refusal:
                    refused[outcome] = refusal
            if transaction.get_rollback():  # a savepoint could not be undone, and Django would not say so
                raise OperationalError("the transaction was rolled back")
    except Exception as error:
        refused = {outcome: error for _, outcome in group}
    for _, outcome in group:
        if outcome in refused:
            outcome.set_exception(refused[outcome])
        else:
            outcome.set_result(results[outcome])
