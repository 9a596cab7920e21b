"""The flags of `onda list`, `onda new` and `onda copy`."""

from .shared import Commands


def declare(command: Commands) -> None:
    command("list", "list the strategies, studies and configs at hand", "--json")
    command("new", "write NAME.py, a commented strategy that runs as it is").add_argument("name", metavar="NAME")
    copy = command("copy", "copy a bundled strategy, config or study as a starting point")
    copy.add_argument("name", metavar="NAME", help="as in greedy, tide (the config) or tide.py (the study)")
    copy.add_argument("target", metavar="FILE", nargs="?", help="default: my_NAME.py or my_NAME.toml")
