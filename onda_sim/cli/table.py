"""`onda play`."""

import sys
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

import platformdirs

from .flags import Commands
from .shared import Output, settings_of, whole_flag


def declare(command: Commands) -> None:
    play = command("play", play_command, "open a practice table in the browser", "--rule", "--rules", "--threads")
    play.add_argument("--port", metavar="N", help="on 127.0.0.1; 0 is any free one (default: 8642, if it is free)")
    play.add_argument("--no-browser", action="store_true", help="only print the address")
    play.add_argument("--opponents", metavar="A,B,..", help="strategies to offer besides the bundled ones")
    play.add_argument(
        "--judge",
        metavar="NAME",
        default="expert:to_win=false",
        help="who plays on in hints and reviews (default: %(default)s)",
    )
    play.add_argument("--folder", metavar="DIR", help="where games are saved (default: your data folder)")


def play_command(args: Namespace) -> Output:
    from ..formats.settings import split_players
    from ..web.bench import Bench
    from ..web.server import TableServer

    settings, port = settings_of(args), None if args.port is None else whole_flag(args, "port", 0, 65535)
    folder = Path(args.folder or platformdirs.user_data_path("onda_sim", appauthor=False) / "games").absolute()
    bench = Bench(split_players(args.opponents) if args.opponents else [], args.judge, settings.threads)
    server = TableServer(bench, folder, settings.game_rules, port)
    yield server.address
    sys.stdout.flush()
    print(f"Games are saved in {folder} after every move. Ctrl-C closes the table.", file=sys.stderr, flush=True)
    bench.warm_up(bench.preferred)
    if not args.no_browser:
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
    bench.close()
    raise KeyboardInterrupt  # the server has caught it
