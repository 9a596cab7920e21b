"""The flags of `onda run` and `onda report`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    run = command("run", "run an experiment and write its report", *USUAL, "--precision", "--debug")
    run.add_argument("config", metavar="CONFIG", help="a TOML file, or a bundled config's name")
    run.add_argument("--out", metavar="DIR", help="the run folder (default: reports/<config's name>)")
    run.add_argument("--scheduler", metavar="ADDRESS", help="play on a Dask cluster")

    command("report", "draw a run folder's report again, simulating nothing", "--json").add_argument(
        "folder", metavar="DIR"
    )
