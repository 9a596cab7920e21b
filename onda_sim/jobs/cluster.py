"""The Dask back end. Workers are sent all the code, so they need none of the user's files."""

import asyncio
import collections
import contextlib
import functools
import itertools
import logging
import pickle
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .. import __version__
from ..errors import InputError, OndaError
from ..jit.dependencies import toolchain
from . import processes
from .backends import Span, Threads, span_runner
from .executor import Failed
from .jobs import CompiledJob, Totals
from .shipping import Shipment

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 15.0
_LOOK_EVERY_SECONDS = 2.0
_BATCHES_A_THREAD = 3
_VERSIONS_THERE = f"__import__('importlib').import_module('{__name__}').versions()"
_WORKERS = processes.Workers()
_UNPACKING = threading.Lock()


def versions() -> dict[str, str]:
    return {"onda_sim": __version__, "Python": "{}.{}".format(*sys.version_info), **toolchain()}


def _mismatch(ours: dict[str, str], theirs: dict[str, str]) -> str:
    differing = [f"{name} {theirs.get(name)} (here: {mine})" for name, mine in ours.items() if theirs.get(name) != mine]
    return f"has {', '.join(differing)}. Install the same versions on every machine." if differing else ""


@functools.lru_cache(maxsize=4)
def _unpacked(payload: bytes) -> Callable[[Span, str], Totals | Failed]:
    return span_runner(pickle.loads(payload).value, _WORKERS, {})


def run_remotely(expected: dict[str, str], payload: bytes, span: Span, run_id: str) -> Totals | Failed:
    if problem := _mismatch(expected, versions()):  # a worker may join after the first check
        raise OndaError(f"a Dask worker {problem}")
    with _UNPACKING:
        run_span = _unpacked(payload)
    return run_span(span, run_id)


def _within(seconds: float, work: Callable[[], Any]) -> Any:
    """The result, or None if the cluster does not give one in time."""
    results = []

    def attempt() -> None:
        with contextlib.suppress(Exception):
            results.append(work())

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    return results[0] if results else None


def _why_not_connected(address: str, error: Exception, version: str) -> str:
    """Dask keeps no protocol between versions, so one of another version takes the call and then fails."""
    from distributed.comm.addressing import get_address_host_port

    try:
        socket.create_connection(get_address_host_port(address), timeout=2).close()
    except (OSError, ValueError):
        return f"no Dask scheduler answered at {address} within {CONNECT_SECONDS:g} s"
    return (
        f"{address} takes connections, but not from this Dask ({type(error).__name__}: {error}). A scheduler needs "
        f"the same version of dask and distributed as here, which is {version}."
    )


class Cluster(Threads):
    batch_seconds = 0.5

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask: install onda_sim with its extra, as in '.[dask]'") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        logging.getLogger("asyncio").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module=r"distributed\.")
        self.address = address
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except ValueError as error:
            raise InputError(f"--scheduler {address}: expected an address such as tcp://host:8786 ({error})") from None
        except Exception as error:
            raise OndaError(_why_not_connected(address, error, distributed.__version__)) from None
        self._looked = self._saw_workers = time.monotonic()
        try:
            while not self._count_slots():
                time.sleep(0.2)
            self._check_versions()
        except BaseException:
            self.close()
            raise

    def _count_slots(self) -> int:
        threads = _within(_LOOK_EVERY_SECONDS, self._client.nthreads)
        if threads:
            self.slots, self._saw_workers = sum(threads.values()), time.monotonic()
        elif time.monotonic() - self._saw_workers > WORKER_SECONDS:
            if threads is None:
                raise OndaError(f"the Dask scheduler at {self.address} has not answered for {WORKER_SECONDS:g} s")
            raise OndaError(f"the Dask cluster has no workers. Start some with `dask worker {self.address}`.")
        return len(threads or ())

    def _check_versions(self) -> None:
        """The question travels as text: the bytecode of a function would crash a worker with another Python."""
        ask = functools.partial(self._client.run, eval, _VERSIONS_THERE, {}, on_error="return")
        found = _within(4 * WORKER_SECONDS, ask)
        if found is None:
            raise OndaError(f"the Dask workers at {self.address} did not say which versions they have")
        for worker, answer in found.items():
            if not isinstance(answer, dict):
                raise OndaError(f"the Dask worker {worker} cannot load onda_sim ({answer}). Install it there.")
            if problem := _mismatch(versions(), answer):
                raise OndaError(f"the Dask worker {worker} {problem}")

    def run(self, job: CompiledJob, spans: Iterable[Span], run_id: str) -> Iterator[Totals | Failed]:
        """Keeps a few batches in line for each thread that the cluster has just now."""
        payload, spans, waiting = pickle.dumps(Shipment(job)), iter(spans), collections.deque[Any]()
        try:
            while True:
                for span in itertools.islice(spans, max(_BATCHES_A_THREAD * self.slots - len(waiting), 0)):
                    waiting.append(self._client.submit(run_remotely, versions(), payload, span, run_id, pure=False))
                if not waiting:
                    return
                with contextlib.suppress(TimeoutError):
                    waiting[0].exception(_LOOK_EVERY_SECONDS / 4)  # waits for its end, good or bad
                if waiting[0].done():
                    yield waiting.popleft().result()
        except OndaError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            cause = f"{error} ({error.__cause__})" if error.__cause__ else error
            raise OndaError(f"the Dask cluster failed: {type(error).__name__}: {cause}") from None

    def _ask_workers(self, seconds: float, function: Callable[..., list[str]], *args: object) -> list[str]:
        answers = _within(seconds, lambda: self._client.run(function, *args, on_error="ignore")) or {}
        return [name for names in answers.values() for name in names]

    def stuck_players(self, run_id: str, seconds: float) -> list[str]:
        if time.monotonic() - self._looked < _LOOK_EVERY_SECONDS:
            return []
        self._count_slots()
        self._looked = time.monotonic()
        return self._ask_workers(1.0, processes.stuck_players, run_id, seconds)

    def halt(self, run_id: str) -> list[str]:
        return self._ask_workers(1.0, processes.halt, run_id)

    def close(self) -> None:
        _within(0.4, self._client.close)
