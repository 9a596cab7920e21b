"""Runs LLVM in a process of its own: beside numba's work on the next program, and with memory that is given back.

It is no loky worker, which takes three times as long to start. Every edit of a strategy waits for that.
"""

import contextlib
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite

from ..files import PACKAGE
from . import machine

_CHILDREN = threading.Semaphore(2)  # a large program, and the small ones behind it; more would only cost memory
_START = f"import sys; sys.path += sys.argv[1:]; from {__name__} import serve; serve()"


def _work(make: Callable[..., str], args: tuple[Any, ...]) -> tuple[str, tuple[str, ...], bytes]:
    text = make(*args)
    return text, *machine.assemble(text)


def serve() -> None:
    pickle.dump(_work(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def optimise(make: Callable[..., str], *args: Any) -> tuple[str, tuple[str, ...], bytes]:
    """The text that a function of `machine` makes, the symbols that it needs, and its machine code."""
    command = [
        sys.executable,
        "-I",
        "-S",
        "-c",
        _START,
        str(PACKAGE.parent),
        str(Path(llvmlite.__file__).parent.parent),
    ]
    with _CHILDREN, contextlib.suppress(OSError, pickle.UnpicklingError, EOFError):
        answer = subprocess.run(command, input=pickle.dumps((make, args)), capture_output=True, check=False)
        return pickle.loads(answer.stdout)
    return _work(make, args)  # where no process can start; or else to raise the child's error here
