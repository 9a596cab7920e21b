"""`onda list`, `onda new` and `onda copy`."""

import ast
import contextlib
from argparse import Namespace
from pathlib import Path

from ..errors import InputError, shorten, unknown
from ..files import EXPERIMENTS, STRATEGIES
from ..formats.config import bundled_configs
from ..game.cards import MAX_VALUE
from ..players.joker_ways import WAYS
from ..players.listing import bundled_file, bundled_strategies, strategies_in, summary_of
from ..view.facts import FACTS
from ..view.vocabulary import with_values
from .shared import Output, columns


def list_command(args: Namespace) -> Output:
    configs = bundled_configs()
    own = {f"{name}.py": summary for name, summary in strategies_in(Path()).items()}
    listing = {
        "strategies": bundled_strategies() | own,
        "studies": {name: summary_of(ast.parse((EXPERIMENTS / f"{name}.py").read_bytes())) for name in configs},
        "configs": {name: config["title"] for name, config in configs.items()},
        "ways": {name: with_values(say, MAX_VALUE) for name, say in WAYS.items()},
        "facts": {name: fact.meaning for name, fact in FACTS.items()},
    }
    if args.json:
        yield listing
        return
    for kind, entries in listing.items():
        heading = "Ways to lay down jokers, for a card" if kind == "ways" else kind.capitalize()
        yield f"{heading}\n{columns([[f'  {name}', summary] for name, summary in entries.items()])}\n"


def _write_new(path: Path, content: bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise InputError(f"{path} exists, and is left as it is. Choose another name.") from None
    except (FileNotFoundError, ValueError):
        raise InputError(f"cannot create {shorten(str(path), 300)}: there is no such folder") from None
    except OSError:
        with contextlib.suppress(OSError):
            path.unlink()  # what a full disk left of it would block the name
        raise


def new_command(args: Namespace) -> Output:
    path = Path(args.name if args.name.lower().endswith(".py") else f"{args.name}.py")
    if "," in args.name or not path.name.removesuffix(".py"):
        raise InputError("a strategy needs a name without commas, as commas part the players")
    _write_new(path, Path(__file__).with_name("new_strategy.txt").read_bytes())
    yield f"Wrote {path}. Try it:\n  onda check {path}\n  onda simulate --players {path},greedy,greedy,greedy"


def copy_command(args: Namespace) -> Output:
    files = {path.name: path for path in (*STRATEGIES.glob("[!_]*.*"), *EXPERIMENTS.glob("*.py"))}
    files |= {name: EXPERIMENTS / f"{stem}.toml" for stem in bundled_configs() for name in (stem, f"{stem}.toml")}
    files |= {name: bundled_file(name) for name in bundled_strategies()}
    if args.name.lower() not in files:
        raise unknown("bundled file", args.name, sorted(files))
    source = files[args.name.lower()]
    target = Path(args.target or ".")
    target = target / f"my_{source.name}" if target.is_dir() else target
    _write_new(target, source.read_bytes())
    yield f"Wrote {target}."
