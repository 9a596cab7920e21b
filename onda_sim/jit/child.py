"""Runs LLVM in a process of its own: beside numba's work on the next program, and with memory that is given back.

It is no loky worker, which loads numpy and starts a second process to watch it. Every edit would wait for those.
"""

import contextlib
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import llvmlite

from ..files import PACKAGE
from . import machine

_CHILDREN = threading.Semaphore(2)  # a large program, and the small ones behind it; more would only cost memory
_START = f"import sys; sys.path += sys.argv[1:]; from {__name__} import serve; serve()"


def _work(make: Callable[..., str], args: tuple[object, ...]) -> tuple[str, tuple[str, ...], bytes]:
    text = make(*args)
    return text, *machine.assemble(text)


def serve() -> None:
    pickle.dump(_work(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def optimise(make: Callable[..., str], *args: object) -> tuple[str, tuple[str, ...], bytes]:
    """The text that a function of `machine` makes, the symbols that it needs, and its machine code."""
    command = [sys.executable, "-I", "-S", "-c", _START, str(PACKAGE.parent), str(Path(llvmlite.__file__).parents[1])]
    with _CHILDREN, contextlib.suppress(OSError, pickle.UnpicklingError, EOFError), tempfile.TemporaryFile() as request:
        pickle.dump((make, args), request)  # a pipe is fed in small pieces, and each would wait its turn for the GIL
        request.seek(0)
        answer = subprocess.run(command, stdin=request, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=False)
        return pickle.loads(answer.stdout)
    return _work(make, args)  # where no process can start; or else to raise the child's error here
