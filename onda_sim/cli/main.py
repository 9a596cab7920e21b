"""Dispatches a command, and turns errors into messages and exit statuses."""

import argparse
import atexit
import contextlib
import errno
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..errors import OndaError
from ..loading import HASH_SEED
from ..loading.fallback import compiled_only
from .flags import Commands

INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    """A command imports what it needs only when it runs, so that `--help` is instant."""
    from . import checking, comparing, experiments, fitting, games, positions, review, starters, table, training, whatif

    parser = argparse.ArgumentParser(prog="onda", description="A Monte Carlo toolkit for the card game ONDA.")
    parser.add_argument("--version", action="version", version=f"onda_sim {__version__}")
    commands = Commands(parser.add_subparsers(dest="command", metavar="COMMAND", required=True))
    for topic in (
        experiments,
        table,
        positions,
        review,
        games,
        comparing,
        whatif,
        starters,
        checking,
        fitting,
        training,
    ):
        topic.declare(commands)
    return parser


def main(arguments: Sequence[str]) -> int:
    try:
        args = build_parser().parse_args(arguments)
        from ..loading.inputs import one_run

        args.words = ["onda", *arguments]
        results = sys.stdout
        # A command yields its results, so that whatever users' code prints can be kept out of JSON.
        printed = sys.stderr if getattr(args, "json", False) else results
        with contextlib.redirect_stdout(printed), compiled_only(getattr(args, "compiled", False)), one_run():
            for text in args.work(args):
                print(text, file=results)
        results.flush()
    except KeyboardInterrupt:
        print(
            "Interrupted. The same command goes on from here." if arguments[:1] == ["run"] else "Interrupted.",
            file=sys.stderr,
        )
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
    """Python salts the hashes of texts anew in each process, and with them the order of a set that a strategy reads."""
    command, environment = [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONHASHSEED": HASH_SEED}
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    import subprocess

    with subprocess.Popen(command, env=environment) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(child.wait())


def _exit(status: int) -> NoReturn:
    """An orderly exit lets users' code finish, but would wait for a stuck strategy. The other way is also quicker."""
    from ..loading.inputs import flush_open_files, has_watched, unclosed_files

    flush_open_files()
    if has_watched() and status == 0:
        if not unclosed_files():  # each is finished only when it is collected
            gc.freeze()  # to collect what numba leaves would take a fifth of the wait after an edit
        sys.exit(status)
    if processes := sys.modules.get("multiprocessing"):
        for child in processes.active_children():  # or one of the functions below would wait for it
            child.terminate()
    atexit._run_exitfuncs()
    flush_open_files()
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def run() -> NoReturn:
    if os.environ.get("PYTHONHASHSEED") != HASH_SEED:
        _start_again_unsalted()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # its reader has gone, and Python would complain at its exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    _exit(status)
