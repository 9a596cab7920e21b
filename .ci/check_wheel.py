"""Run outside the checkout: the installed wheel has every bundled file, works, and never writes to itself."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path

import onda_sim

SHIPPED = {"onda_sim": ".", "strategies": "_strategies", "experiments": "_experiments"}


def files_in(folder: Path) -> dict[Path, int]:
    found = [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return {path.relative_to(folder): path.stat().st_mtime_ns for path in found}


def main(source: Path) -> None:
    package = Path(onda_sim.__file__).parent
    assert "site-packages" in package.parts, package
    assert metadata.distribution("onda-sim").read_text("top_level.txt") == "onda_sim\n"
    before = files_in(package)
    expected = {Path(place, name) for folder, place in SHIPPED.items() for name in files_in(source / folder)}
    assert set(before) == expected, set(before) ^ expected
    for path in [package, *package.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        for command in ("run overview --games 2000", "new mine", "copy tide", "list"):
            subprocess.run([Path(sys.executable).with_name("onda"), *command.split()], check=True)
    finally:
        for path in [package, *package.rglob("*")]:
            path.chmod(path.stat().st_mode | 0o200)
    assert "<img" in Path("reports/overview/report.html").read_text(encoding="utf-8")
    assert files_in(package) == before  # root could write in spite of the modes


if __name__ == "__main__":
    main(Path(sys.argv[1]))
