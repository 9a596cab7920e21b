"""A compiled entry point: built once, cached on disk by content, and able to travel to a worker."""

import contextlib
import json
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError, NotCompilable
from . import cache, child, machine
from .checked.places import Obstacle, Obstructed, Places, fault_obstacle
from .declare import NO_GLOSSARY, Glossary, Layout
from .dependencies import CodeDependencies, toolchain
from .primitives import Address
from .waiting import compiling, interruptibly, side_by_side


class Vetting(NamedTuple):
    """What users' code needs on its way: words for its obstacles, and a comparison with its Python."""

    glossary: Glossary
    rehearse: Callable[[], Callable[["Program"], None]]  # asks the Python; what it returns asks a program the same


_UNVETTED = Vetting(NO_GLOSSARY, lambda: lambda program: None)
_programs: dict[str, "Program"] = {}
_places: dict[str, Places] = {}
_refusals: dict[str, Obstacle] = {}
_loaded: dict[str, machine.Loaded] = {}
_locks: dict[str, threading.Lock] = {}
_IN_PYTHON = threading.RLock()  # translating and trying share one interpreter, and both silence its warnings
_LOAD_LOCK = threading.RLock()
_KEY_LOCK = threading.Lock()  # or each of the first threads would read the engine's source
_LARGEST_GUEST = 6000  # lines; beside a larger program, the cost of a call is lost in its own work


@dataclass(frozen=True)
class Program:
    key: str
    text: str  # LLVM's form, which any processor of this platform can assemble
    symbols: tuple[str, ...]
    guests: tuple["Program", ...] = ()

    @property
    def portable(self) -> bool:
        """Whether it can be cached and sent to a worker. Code that holds addresses of this process cannot."""
        return machine.OWN_ADDRESS not in self.text

    @property
    def address(self) -> Address:
        return self._load().entry

    def _load(self, code: bytes | None = None) -> machine.Loaded:
        with _LOAD_LOCK:
            if self.key not in _loaded:
                local_key = cache.key_of(self.key, machine.processor())
                stored = cache.read(local_key, "code") if self.portable and not code else None
                code = code or stored or machine.assemble(self.text)[1]
                if self.portable and not stored:
                    cache.write(local_key, "code", code)
                _loaded[self.key] = machine.load(code, self.symbols, [guest.address for guest in self.guests])
            return _loaded[self.key]

    def take_fault(self) -> NotCompilable | None:
        """Where and why one of its checks last stopped it, if one did since the last call."""
        word = self._load().take_fault()
        found = _places[self.key].refusal(fault_obstacle(word)) if word and self.key in _places else None
        return found if isinstance(found, NotCompilable) else None

    def distrust(self, reason: NotCompilable) -> None:
        """Have `build` refuse this code from now on, also in other processes."""
        _refuse(self.key, Obstacle(_places[self.key].at(reason.file, reason.line), reason.hint))


def _refuse(key: str, obstacle: Obstacle) -> None:
    _refusals[key] = obstacle
    cache.write(key, "refused", json.dumps(obstacle).encode())


def _finished(key: str, guests: tuple[Program, ...], make: Callable[..., str], *args: object) -> Program:
    text, symbols, code = child.optimise(make, *args)
    program = Program(key, text, symbols, guests)
    program._load(code)
    return program


def _cached(key: str, name: str, make: Callable[[], Program], guests: tuple[Program, ...] = ()) -> Program:
    def make_once() -> None:
        with _locks.setdefault(key, threading.Lock()):
            if key not in _programs and key not in _refusals:
                with compiling(name):
                    _programs[key] = program = make()
                if program.portable:
                    cache.write(key, "ir", json.dumps([program.text, program.symbols]).encode())

    if key not in _programs and key not in _refusals:
        if refused := cache.read(key, "refused"):
            _refusals[key] = Obstacle(*json.loads(refused))
        elif stored := cache.read(key, "ir"):
            text, symbols = json.loads(stored)
            _programs.setdefault(key, Program(key, text, tuple(symbols), guests))
        else:
            with contextlib.suppress(Obstructed):
                interruptibly(make_once)
    if key in _refusals:
        raise _places[key].refusal(_refusals[key])
    return _programs[key]


def _compile(key: str, function: Callable[..., int], layout: Layout, vetting: Vetting) -> Program:
    def rehearse() -> Callable[[Program], None]:
        with _IN_PYTHON:
            return vetting.rehearse()

    try:
        with _IN_PYTHON:
            from .compiler import translate_entry

            texts = translate_entry(function, layout, vetting.glossary)
    except Obstructed as obstructed:
        _refuse(key, obstructed.obstacle)
        raise
    program, compare = side_by_side([lambda: _finished(key, (), machine.combine, texts), rehearse])
    try:
        compare(program)
    except NotCompilable as reason:
        program.distrust(reason)
        raise Obstructed(_refusals[key]) from None
    return program


def build(
    function: Callable[..., int], name: str, layout: Layout | None = None, vetting: Vetting = _UNVETTED
) -> Program:
    """Compile a function of three words, unless the cache has it. `layout` types its parameters.

    Raises `NotCompilable` for users' code that has to run as plain Python. Fresh code is kept only if it passes.
    """
    dependencies = CodeDependencies(function)
    with _KEY_LOCK:
        key = cache.key_of(toolchain(), sys.version_info[:2], dependencies.digest, layout or {})
    _places[key] = Places(dependencies)
    return _cached(key, name, lambda: _compile(key, function, layout or {}, vetting))


def obstacles(
    function: Callable[..., int], layout: Layout | None = None, glossary: Glossary = NO_GLOSSARY
) -> list[InputError]:
    """Every line that keeps a function from being translated. It takes as long as compiling."""
    from .compiler import every_obstacle

    found = interruptibly(lambda: every_obstacle(function, layout or {}, glossary))
    return [*map(Places(CodeDependencies(function)).refusal, found)]


def fuse(host: Program, callees: Iterable[Program], thirds: Sequence[int], settings: Mapping[str, int]) -> Program:
    """`host` with its small callees inlined: a second or two of compiling that pays off in a long run.

    See `machine.fuse` for `thirds`, and `machine.fix_settings` for `settings`.
    """
    small = {one.key: one for one in callees if not one.symbols and one.text.count("\n") < _LARGEST_GUEST}
    guests = tuple(small[key] for key in sorted(small) if small[key].portable)
    if not guests:
        return host
    key = cache.key_of(host.key, [guest.key for guest in guests], thirds, settings)

    def make() -> Program:
        own, *inner = (machine.fix_settings(one.text, settings) for one in (host, *guests))
        return _finished(key, guests, machine.fuse, own, inner, thirds)

    return _cached(key, "all parts into one, for a long run", make, guests)
