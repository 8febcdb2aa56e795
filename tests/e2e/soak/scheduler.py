"""Simulated time, in which processes take turns. A seed therefore decides every interleaving."""

import _thread
import heapq
import threading
from datetime import UTC, datetime, timedelta
from itertools import count

from lakeweir.core.errors import WeirError

START = datetime(2026, 6, 9, 8, tzinfo=UTC)
MINUTE, HOUR = 60, 3600


class Crash(BaseException):
    """The process is dead. Whatever it tries on its way out raises this again."""


def _held_lock():
    """Handing a turn over with a semaphore costs several times as much."""
    lock = threading.Lock()
    lock.acquire()
    return lock


class Process:
    def __init__(self, name, work, on_end):
        self.name, self.work, self.on_end = name, work, on_end
        self.turn = None
        self.died_at = None
        self.clock_offset = 0


class Scheduler:
    def __init__(self):
        self.seconds, self.current, self.story = 0.0, None, []
        self._waiting, self._order, self._turn = [], count(), _held_lock()
        self._fault = None

    @property
    def now(self):
        return START + timedelta(seconds=self.seconds)

    def tell(self, what):
        self.story.append((self.seconds, self.current.name if self.current else "", what))

    def start(self, name, work, *, after=0, on_end=lambda failure: None):
        """`on_end` is given why it failed, or None."""
        process = Process(name, work, on_end)
        self._wake(process, after)
        return process

    def sleep(self, seconds):
        process = self.current
        if self._waiting and self._waiting[0][0] <= self.seconds + seconds:
            self._wake(process, seconds)
            self._hand_over()
            process.turn.acquire()
        else:
            self.seconds += seconds
        if process.died_at is not None:
            raise Crash

    def kill(self, process):
        if process.died_at is None:
            process.died_at = self.seconds

    def run(self):
        """Until no process is left. Raises whatever one did that the product never should."""
        self._hand_over()
        self._turn.acquire()
        self.current = None
        if self._fault:
            raise self._fault

    def _hand_over(self):
        """To the process that is next, or back to `run` if there is none."""
        while self._waiting:
            self.seconds, _, process = heapq.heappop(self._waiting)
            self.current = process
            if self._fault:
                self.kill(process)
            if process.turn:
                process.turn.release()
                return
            if not self._fault:
                process.turn = _held_lock()
                _thread.start_new_thread(self._live, (process,))
                return
        self._turn.release()

    def _wake(self, process, after):
        heapq.heappush(self._waiting, (self.seconds + after, next(self._order), process))

    def _live(self, process):
        try:
            process.on_end(self._failure_of(process))
        except Exception as error:
            self.tell(f"raises {error!r}")
            self._fault = self._fault or error
        finally:
            self._hand_over()

    def _failure_of(self, process):
        try:
            process.work()
        except Crash:
            return "It crashed."
        except WeirError as error:
            # The hosted entry points turn every exception into one of ours.
            if not isinstance(error.__context__, WeirError | None):
                raise error.__context__ from None
            self.tell(f"fails: {error}")
            return str(error)
        return None
