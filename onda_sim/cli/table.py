"""`onda play`."""

from __future__ import annotations

import sys
import threading
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from .flags import Commands
from .shared import Output, settings_of, whole_flag

if TYPE_CHECKING:
    from ..web.server import TableServer


def declare(command: Commands) -> None:
    play = command("play", play_command, "open a practice table in the browser", "--rule", "--rules", "--threads")
    play.add_argument("--port", metavar="N", help="0 is any free one (default: 8642, if it is free)")
    play.add_argument("--no-browser", action="store_true", help="only print the address")
    play.add_argument("--share", action="store_true", help="let a phone on the same network in, by a secret address")
    play.add_argument("--opponents", metavar="A,B,..", help="strategies to offer besides the bundled ones")
    play.add_argument(
        "--judge",
        metavar="NAME",
        default="expert:to_win=false",
        help="who plays on in hints and reviews (default: %(default)s)",
    )
    play.add_argument("--folder", metavar="DIR", help="where games are saved (default: your data folder)")


def _tell_how_to_join(server: TableServer) -> None:
    import segno

    segno.make(server.address).terminal(sys.stderr, compact=True)
    lines = [
        "Scan this with a phone on the same network. Whoever has the address can see and play your games.",
        "It is not encrypted, so share only on a network that you trust.",
    ]
    if server.other_addresses:
        lines.append(f"In this computer's other networks it is {' or '.join(server.other_addresses)}")
    if server.address == server.local_address:
        lines = ["This computer is on no network, so no phone can reach that address. Connect it, and start again."]
    print(*lines, sep="\n", file=sys.stderr)


def play_command(args: Namespace) -> Output:
    import webbrowser

    import platformdirs

    from ..formats.settings import split_players
    from ..web.bench import Bench
    from ..web.rules_form import RulesForm
    from ..web.server import TableServer

    settings, port = settings_of(args), None if args.port is None else whole_flag(args, "port", 0, 65535)
    folder = Path(args.folder or platformdirs.user_data_path("onda_sim", appauthor=False) / "games").absolute()
    bench = Bench(split_players(args.opponents) if args.opponents else [], args.judge, settings.threads)
    flags = [word for file in args.rules for word in ("--rules", str(Path(file).absolute()))]
    flags += [word for rule in args.rule for word in ("--rule", rule)]
    server = TableServer(bench, folder, RulesForm(settings.rules, flags), port, args.share)
    yield server.address
    sys.stdout.flush()
    if args.share:
        _tell_how_to_join(server)
    print(f"Games are saved in {folder} after every move. Ctrl-C closes the table.", file=sys.stderr, flush=True)
    bench.warm_up(bench.preferred)
    if not args.no_browser:
        threading.Thread(target=webbrowser.open, args=[server.local_address], daemon=True).start()
    server.run()
    bench.close()
    raise KeyboardInterrupt  # the server has caught it
