"""The Dask back end. Workers are sent all the code, so they need none of the user's files."""

import asyncio
import contextlib
import functools
import logging
import pickle
import socket
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ..errors import InputError, OndaError
from ..jit.dependencies import toolchain
from ..jit.waiting import in_background
from ..version import VERSION
from .executors import Cores
from .shipping import Work
from .watching import Wait, as_part_of

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 15.0
_LOOK_EVERY_SECONDS = 2.0
_BATCHES_A_THREAD = 3
_VERSIONS_THERE = f"__import__('importlib').import_module('{__name__}').versions()"


def versions() -> dict[str, str]:
    return {"onda_sim": VERSION, "Python": "{}.{}".format(*sys.version_info), **toolchain()}


def _mismatch(ours: dict[str, str], theirs: dict[str, str]) -> str:
    differing = [f"{name} {theirs.get(name)} (here: {mine})" for name, mine in ours.items() if theirs.get(name) != mine]
    return f"has {', '.join(differing)}. Install the same versions on every machine." if differing else ""


@functools.cache
def _own_cores() -> Cores:
    return Cores()


def _call_there(expected: dict[str, str], run_id: str, payload: bytes, arguments: tuple[Any, ...]) -> Any:
    if problem := _mismatch(expected, versions()):  # a worker may join after the first check
        raise OndaError(f"a Dask worker {problem}")
    work = pickle.loads(payload)
    work.scripts = []  # they are files of another machine
    return as_part_of(run_id, _own_cores().call, work, arguments)


def _ask_there(method: Callable[..., Any], *arguments: Any) -> Any:
    return method(_own_cores(), *arguments)


def _within(seconds: float, work: Callable[[], Any]) -> Any:
    """The result, or None if the cluster does not give one in time."""
    with contextlib.suppress(Exception):
        return in_background(work).result(seconds)


def _why_not_connected(address: str, error: Exception, version: str) -> str:
    """Why Dask did not connect. It keeps no protocol between versions, so another takes the call and then fails."""
    from distributed.comm.addressing import get_address_host_port

    try:
        socket.create_connection(get_address_host_port(address), timeout=2).close()
    except (OSError, ValueError):
        return f"no Dask scheduler answered at {address} within {CONNECT_SECONDS:g} s"
    return (
        f"{address} takes connections, but not from this Dask ({type(error).__name__}: {error}). A scheduler needs "
        f"the same version of dask and distributed as here, which is {version}."
    )


class Cluster:
    """The executor of a Dask cluster. It keeps a few batches in line for each thread that the cluster has."""

    slots = 1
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
            self.disconnect()
            raise

    def _count_slots(self) -> int:
        threads = _within(_LOOK_EVERY_SECONDS, self._client.nthreads)
        if threads:
            self.slots, self._saw_workers = _BATCHES_A_THREAD * sum(threads.values()), time.monotonic()
        elif time.monotonic() - self._saw_workers > WORKER_SECONDS:
            if threads is None:
                raise OndaError(f"the Dask scheduler at {self.address} has not answered for {WORKER_SECONDS:g} s")
            raise OndaError(f"the Dask cluster has no workers. Start some with `dask worker {self.address}`.")
        return len(threads or ())

    def _check_versions(self) -> None:
        """Refuse workers that differ. The question travels as text, as bytecode would crash another Python."""
        ask = functools.partial(self._client.run, eval, _VERSIONS_THERE, {}, on_error="return")
        found = _within(4 * WORKER_SECONDS, ask)
        if found is None:
            raise OndaError(f"the Dask workers at {self.address} did not say which versions they have")
        for worker, answer in found.items():
            if not isinstance(answer, dict):
                raise OndaError(f"the Dask worker {worker} cannot load onda_sim ({answer}). Install it there.")
            if problem := _mismatch(versions(), answer):
                raise OndaError(f"the Dask worker {worker} {problem}")

    def submit(self, run_id: str, work: Work, arguments: tuple[Any, ...]) -> Future[Any]:
        result: Future[Any] = Future()

        def finish(call: Any) -> None:
            try:
                result.set_result(call.result())
            except OndaError as error:
                result.set_exception(error)
            except (Exception, asyncio.CancelledError) as error:
                cause = f"{error} ({error.__cause__})" if error.__cause__ else error
                result.set_exception(OndaError(f"the Dask cluster failed: {type(error).__name__}: {cause}"))

        call = self._client.submit(_call_there, versions(), run_id, pickle.dumps(work), arguments, pure=False)
        call.add_done_callback(finish)
        return result

    def waits(self, run_id: str) -> list[Wait]:
        """The run's slowest decisions. It also counts the workers again, and fails if they are gone."""
        if time.monotonic() - self._looked < _LOOK_EVERY_SECONDS:
            return []
        self._count_slots()
        self._looked = time.monotonic()
        answers = _within(1.0, lambda: self._client.run(_ask_there, Cores.waits, run_id, on_error="ignore")) or {}
        return [wait for waits in answers.values() for wait in waits]

    def stop(self, run_id: str, kill: bool) -> None:
        _within(1.0, lambda: self._client.run(_ask_there, Cores.stop, run_id, kill, on_error="ignore"))

    def close(self) -> None:
        """End nothing, as Dask's workers are not ours. Each piece of work is unpacked afresh there."""

    def disconnect(self) -> None:
        _within(0.4, self._client.close)
