"""Dispatches a command, and turns errors into messages and exit statuses."""

import argparse
import contextlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..errors import OndaError
from ..loading.fallback import compiled_only
from . import checking, comparing, experiments, fitting, games, positions, review, starters, table, training, whatif
from .flags import Commands

INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    """A command imports what it needs only when it runs, so that `--help` is instant."""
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
        args.words = ["onda", *arguments]
        results = sys.stdout
        # A command yields its results, so that whatever users' code prints can be kept out of JSON.
        printed = sys.stderr if getattr(args, "json", False) else results
        with contextlib.redirect_stdout(printed), compiled_only(getattr(args, "compiled", False)):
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
    except OSError as error:
        print(f"onda: {error.filename or 'cannot write'}: {error.strerror or error}", file=sys.stderr)
        return 1
    return 0


def run() -> NoReturn:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    # Named semaphores outlive a process, and Python would warn of each that was not given back.
    if processes := sys.modules.get("multiprocessing.util"):
        processes._run_finalizers(0)
    # An orderly exit would wait for a stuck strategy, or free machine code under a thread that still runs it.
    os._exit(status)
