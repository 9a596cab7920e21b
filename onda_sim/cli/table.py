"""`onda play`."""

import sys
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

import platformdirs

from ..formats.settings import split_players
from ..web.bench import Bench
from ..web.server import TableServer
from .shared import Output, settings_of, whole_flag


def play_command(args: Namespace) -> Output:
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
