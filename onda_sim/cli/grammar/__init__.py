"""The command line's grammar, a module for each topic. It imports nothing heavy, so `--help` is instant."""

import argparse
import importlib

from ... import __version__
from .shared import Commands

_TOPICS = "experiments table positions review games comparing starters checking fitting training".split()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="onda", description="A Monte Carlo toolkit for the card game ONDA.")
    parser.add_argument("--version", action="version", version=f"onda_sim {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for topic in _TOPICS:
        importlib.import_module(f".{topic}", __name__).declare(Commands(subparsers, topic))
    return parser
