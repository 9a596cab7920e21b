"""The command line's grammar, a module for each topic. It imports nothing heavy, so `--help` is instant."""

import argparse
import importlib
import pkgutil

from ... import __version__
from .shared import Commands


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="onda", description="A Monte Carlo toolkit for the card game ONDA.")
    parser.add_argument("--version", action="version", version=f"onda_sim {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for _, topic, _ in pkgutil.iter_modules(__path__):
        if topic != "shared":
            importlib.import_module(f".{topic}", __name__).declare(Commands(subparsers, topic))
    return parser
