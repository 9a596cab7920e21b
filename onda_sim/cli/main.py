"""Dispatches a command, and turns errors into messages and exit statuses."""

import contextlib
import errno
import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from ..errors import OndaError
from ..players.fallback import compiled_only
from ..players.plain import HASH_SEED
from .arguments import build_parser

INTERRUPTED = 130
_STARTER = "ONDA_STARTED_BY"  # on Windows: the process id of the first Python
_SECONDS_TO_EXIT = 2


@contextlib.contextmanager
def _writing_results() -> Iterator[None]:
    """Makes a closed pipe the same error everywhere: Windows calls it an invalid argument."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError from None
        raise


def main(arguments: Sequence[str], when_imported: Callable[[], None] = lambda: None) -> int:
    try:
        args = build_parser().parse_args(arguments)
        args.words = ["onda", *arguments]
        results = sys.stdout
        # A command yields its results, so that whatever users' code prints can be kept out of JSON.
        printed = sys.stderr if args.json else results
        with contextlib.redirect_stdout(printed), compiled_only(args.compiled):
            work = pkgutil.resolve_name(args.work)
            when_imported()
            for result in work(args):
                with _writing_results():
                    print(result if isinstance(result, str) else json.dumps(result), file=results)
        with _writing_results():
            results.flush()
    except KeyboardInterrupt as stop:
        print("Interrupted.", *stop.args, file=sys.stderr)
        return INTERRUPTED
    except OndaError as error:
        print(f"onda: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:
        return 0  # the reader, such as `head`, has all that it wants
    except (OSError, MemoryError) as error:
        if not isinstance(error, OSError) or error.errno == errno.ENOMEM:
            print("onda: out of memory. Give fewer --threads, or raise this process's limit.", file=sys.stderr)
            return 1
        print(f"onda: {error.filename or 'cannot write'}: {error.strerror or error}", file=sys.stderr)
        return 1
    return 0


def _start_again_unsalted() -> None:
    """Start Python again with fixed hashes. It salts them in each process, and with them the order of a user's set."""
    command, environment = [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONHASHSEED": HASH_SEED}
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    with subprocess.Popen(command, env=environment | {_STARTER: str(os.getpid())}) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(child.wait())


def _end_with(starter: int) -> None:
    """Ends this process with another. Windows has no `exec`, so it is the first Python that a user ends."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(starter).wait()
    os._exit(1)


def _exit(status: int) -> NoReturn:
    """Exit in order, so that Python flushes users' files. After a failure, a stuck thread is not waited for long."""
    if status:
        deadline = threading.Timer(_SECONDS_TO_EXIT, os._exit, [status])
        deadline.daemon = True
        deadline.start()
    sys.exit(status)


def run() -> NoReturn:
    if os.environ.get("PYTHONHASHSEED") != HASH_SEED:
        _start_again_unsalted()
    if starter := os.environ.pop(_STARTER, None):
        threading.Thread(target=_end_with, args=(int(starter),), daemon=True).start()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main(sys.argv[1:], gc.freeze)  # no collection need walk the libraries, and users' code comes later
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # its reader has gone, and Python would complain at its exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    _exit(status)
