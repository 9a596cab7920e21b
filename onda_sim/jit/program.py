"""A compiled entry point: built once, cached on disk by content, and able to travel to a worker."""

import contextlib
import functools
import hashlib
import json
import os
import sys
import threading
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from ..errors import NotCompilable
from ..files import write_atomically
from . import machine
from .declare import Layout
from .dependencies import CodeDependencies, engine_digest
from .places import Obstacle, Places

T = TypeVar("T")

_programs: dict[str, "Program"] = {}
_addresses: dict[str, int] = {}
_process_bound: list[Any] = []
_LOCK = threading.RLock()
_LOAD_LOCK = threading.RLock()
_LARGEST_GUEST = 6000  # lines; beside a larger program, the cost of a call is lost in its own work


@functools.cache
def toolchain() -> dict[str, str]:
    """What must be equal on two machines for a program to run on both."""
    versions = {name: metadata.version(name) for name in ("numba", "llvmlite")}
    platform = machine.llvm.get_process_triple() + "+bmi2" * machine.can_deposit()
    return {"engine": engine_digest()[:12], **versions, "platform": platform}


def _cache_file(key: str, suffix: str) -> Path:
    folder = os.environ.get("ONDA_CACHE_DIR") or platformdirs.user_cache_dir("onda_sim", appauthor=False)
    return Path(folder) / f"{key}.{suffix}"


def _read_cache(key: str, suffix: str) -> bytes | None:
    try:
        return zlib.decompress(_cache_file(key, suffix).read_bytes())  # zlib's checksum catches damage
    except (OSError, zlib.error):
        return None


def _write_cache(key: str, suffix: str, content: bytes) -> None:
    with contextlib.suppress(OSError):  # without a cache the next start is slower, and no less right
        write_atomically(_cache_file(key, suffix), zlib.compress(content, 1))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Program:
    key: str
    text: str  # LLVM's form, which any processor of this platform can assemble
    symbols: tuple[str, ...]
    guests: tuple["Program", ...] = ()

    @property
    def portable(self) -> bool:
        """False for code that holds addresses of this process: it cannot be cached or sent to a worker."""
        return not any(symbol.startswith("process:") for symbol in self.symbols)

    @property
    def address(self) -> int:
        with _LOAD_LOCK:
            if self.key not in _addresses:
                local_key = _digest(self.key, machine.processor())
                code = _read_cache(local_key, "code")
                if code is None:
                    code = machine.assemble(self.text)
                    _write_cache(local_key, "code", code)
                _addresses[self.key] = machine.load(code, bool(self.symbols), [guest.address for guest in self.guests])
            return _addresses[self.key]


def interruptibly(work: Callable[[], T]) -> T:
    """LLVM does not return to Python for seconds at a time, so it works on a thread and Ctrl-C finds us waiting."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)
    return result.result()


def _cached(key: str, name: str, make: Callable[[], Program], guests: tuple[Program, ...] = ()) -> Program:
    def make_and_load() -> Program:
        program = make()
        if program.portable:
            _write_cache(key, "ir", json.dumps([program.text, program.symbols]).encode())
        program.address  # noqa: B018  (assembling is slow too, so it belongs on this thread)
        return program

    with _LOCK:
        if key not in _programs:
            stored = _read_cache(key, "ir")
            if stored is None:
                print(f"Compiling {name}...", file=sys.stderr, flush=True)
                _programs[key] = interruptibly(make_and_load)
            else:
                text, symbols = json.loads(stored)
                _programs[key] = Program(key, text, tuple(symbols), guests)
        return _programs[key]


def _compile(key: str, function: Callable[..., int], layout: Layout) -> Program:
    from .compiler import translate_entry
    from .explain import explain

    places = Places(CodeDependencies(function))
    try:
        text, symbols = machine.combine(translate_entry(function, layout))
    except Exception as error:
        if not places.codes:
            raise
        obstacle = explain(error, places, layout)
        _write_cache(key, "refused", json.dumps([obstacle]).encode())
        raise places.refusal(obstacle) from None
    if any("random_state" in symbol for symbol in symbols):
        raise places.refusal(Obstacle(0, "No seed repeats what `random` or `numpy.random` draw. Use view.random()."))
    program = Program(key, text, tuple(symbols))
    if not program.portable:
        _process_bound.append(function)  # keeps its arrays alive
        _addresses[key] = machine.load(machine.assemble(text), True, [])
    return program


def build(function: Callable[..., int], name: str, layout: Layout | None = None) -> Program:
    """Compile a function of three words, unless the cache has it. `layout` types `view.params`.

    Raises `NotCompilable` for users' code that has to run as plain Python.
    """
    dependencies = CodeDependencies(function)
    key = _digest(toolchain(), sys.version_info[:2], dependencies.digest, layout or {})
    if key not in _programs and (refused := _read_cache(key, "refused")):
        raise Places(dependencies).refusal(Obstacle(*json.loads(refused)[0]))
    return _cached(key, name, lambda: _compile(key, function, layout or {}))


def obstacles(function: Callable[..., int], name: str, layout: Layout | None = None) -> list[NotCompilable]:
    """Every line that keeps `build` from compiling this function."""
    try:
        build(function, name, layout)
    except NotCompilable as refusal:
        return [refusal]
    return []


def fuse(host: Program, callees: Iterable[Program]) -> Program:
    """`host` with its small callees inlined: a second or two of compiling that pays off in a long run."""
    small = {one.key: one for one in callees if not one.symbols and one.text.count("\n") < _LARGEST_GUEST}
    if not small:
        return host
    guests = tuple(small[key] for key in sorted(small))
    key = _digest(host.key, sorted(small))

    def make() -> Program:
        return Program(key, machine.fuse(host.text, [guest.text for guest in guests]), host.symbols, guests)

    return _cached(key, "these players into the engine, for a long run", make, guests)
