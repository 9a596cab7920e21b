"""`onda play`."""

import sys
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

import platformdirs
import segno

from ..formats.settings import split_players
from ..web.bench import Bench
from ..web.rules_form import RulesForm
from ..web.server import TableServer
from .shared import Output, settings_of, whole_flag


def _tell_how_to_join(server: TableServer) -> None:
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
    settings, port = settings_of(args), whole_flag(args, "port", 0, 65535)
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
