"""Lets Ctrl-C through a long call.

Python handles a signal only in the main thread, between two of its own instructions. So the engine
is called in a second thread, and the first waits in Python.
"""

import sys
import threading
from collections.abc import Callable
from concurrent import futures
from typing import TypeAlias, TypeVar

from siftdb import _core

T = TypeVar("T")

Progress: TypeAlias = Callable[[int, int], object]
"""Gets estimates of the bytes done and the bytes in all. An exception from it stops the call."""

POLL_SECONDS = 0.05


def _settle(outcome: futures.Future[T], call: Callable[[], T]) -> None:
    try:
        outcome.set_result(call())
    except BaseException as error:  # noqa: BLE001 - the waiting thread raises it
        outcome.set_exception(error)
        del outcome, call  # the traceback holds this frame, and a cycle would hold the database


def _start(call: Callable[[], T]) -> futures.Future[T]:
    outcome: futures.Future[T] = futures.Future()
    # Not an executor, whose threads the exit would wait for.
    thread = threading.Thread(target=_settle, args=(outcome, call), name="siftdb", daemon=True)
    try:
        if not sys.is_finalizing():
            thread.start()
            return outcome
    except RuntimeError:
        pass  # Python is exiting, or the system has no thread to spare.
    _settle(outcome, call)
    return outcome


def _is_done(outcome: futures.Future[T]) -> bool:
    # With a timeout, since a signal that another thread receives does not wake this one.
    return bool(futures.wait([outcome], POLL_SECONDS).done)


def interruptible(call: Callable[[], T]) -> T:
    """For a call that the engine cannot cancel. After Ctrl-C it goes on in the background."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    outcome = _start(call)
    try:
        while not _is_done(outcome):
            pass
        return outcome.result()
    finally:
        del outcome  # or a traceback would keep the result, such as a database and its lock


def cancellable(call: Callable[[_core.Control], T], progress: Progress | None) -> T:
    """Ctrl-C stops the call at the end of its present step."""
    control = _core.Control()
    outcome = _start(lambda: call(control))
    try:
        while not _is_done(outcome):
            if progress is not None:
                progress(*control.progress())
    except BaseException:
        control.cancel()
        futures.wait([outcome])
        raise
    else:
        result = outcome.result()
    finally:
        del outcome
    if progress is not None:
        progress(*control.progress())
    return result
