import errno
import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from helpers import ROOT, spawn, tables

from onda_sim import Lab, run_experiment
from onda_sim.files import STRATEGIES, write_atomically
from onda_sim.jobs.batches import BatchRun
from onda_sim.jobs.runner import Runner
from onda_sim.report.folder import RunFolder

STUDY = """
import pandas as pd

def study(lab):
    for name in ("one", "two"):
        players = lab.but(deals=name).play().players
        lab.report.table(name, pd.DataFrame([[one.strategy, one.score] for one in players], columns=["who", "score"]))
"""
FOLDER = Path("reports/Prüfung 1")


@pytest.fixture
def config(write):
    write("mein Ordner/stüdy.py", STUDY)
    write("mein Ordner/mine.py", (STRATEGIES / "greedy.py").read_text())
    return write("mein Ordner/Prüfung 1.toml", 'study = "stüdy.py"\nplayers = ["mine.py", "random"]\ngames = 400')


@pytest.fixture
def played(monkeypatch):
    """The deals that are simulated in this process."""
    deals, original = [], BatchRun.run

    def counting(executor, *run_id):
        deals.extend(range(executor.first_deal, executor.batch.end_deal))
        return original(executor, *run_id)

    monkeypatch.setattr(BatchRun, "run", counting)
    return deals


def checkpoints(folder=FOLDER):
    return sorted(folder.glob("checkpoints/*.checkpoint.json"))


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends signals")
@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_run_goes_on_to_the_same_tables(onda, config, played, name, status):
    words = ["run", config, "--games", 120_000]
    onda(*words, "--out", "unbroken")
    whole, process = len(played), spawn(*words, "--threads", 1)
    while process.poll() is None and not checkpoints():
        time.sleep(0.01)
    process.send_signal(getattr(signal, name))
    assert process.wait(30) == status and not (FOLDER / "report.html").exists()
    assert "has not finished" in onda("report", FOLDER, status=2).err
    played.clear()
    onda(*words)
    assert tables(FOLDER) == tables("unbroken") and 0 < len(played) < whole


@pytest.mark.slow
@pytest.mark.parametrize("writes", range(9))
def test_a_full_disk_at_any_write_loses_nothing(onda, config, monkeypatch, writes):
    onda("run", config, "--out", "unbroken")
    room = iter(range(writes))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in onda("run", config, status=1).err
    onda("run", config)
    assert tables(FOLDER) == tables("unbroken") and not list(FOLDER.rglob("*partial"))


def test_more_games_reuse_what_was_played(onda, config, played):
    onda("run", config)
    played.clear()
    onda("run", config, "--games", 1000)
    assert sorted(played) == sorted([*range(200, 500)] * 2)
    assert run_experiment(config, "fresh", games=1000)["one"].who.tolist() == ["mine.py", "random"]
    assert tables(FOLDER) == tables("fresh")


@pytest.mark.slow
@pytest.mark.parametrize("change", ["seed", "rule", "fewer games", "strategy"])
def test_a_changed_run_neither_mixes_with_nor_destroys_the_old_one(onda, config, write, change):
    onda("run", config)
    old = tables(FOLDER)
    words = {"seed": ["--seed", 2], "rule": ["--rule", "jokers=1"], "fewer games": ["--games", 100], "strategy": []}[
        change
    ]
    if change == "strategy":
        write("mein Ordner/mine.py", (STRATEGIES / "random.py").read_text())
    assert "earlier" in onda("run", config, *words).err
    onda("run", config, *words, "--out", "fresh")
    onda("report", FOLDER / "earlier/1")
    assert tables(FOLDER) == tables("fresh") != old == tables(FOLDER / "earlier/1")


@pytest.mark.parametrize("damage", [lambda data: data[:50], lambda data: data.replace(b'"deals":200', b'"deals":201')])
def test_a_damaged_checkpoint_is_noticed_and_played_again(onda, config, played, damage):
    onda("run", config)
    before, path = tables(FOLDER), checkpoints()[0]
    path.write_bytes(damage(path.read_bytes()))
    played.clear()
    assert "is damaged" in onda("run", config).err and tables(FOLDER) == before and len(played) == 200


def test_a_second_run_on_one_folder_is_refused(onda, config):
    with RunFolder(FOLDER).locked():
        assert "another run is using" in onda("run", config, status=1).err


def test_other_files_in_the_folder_are_never_touched(onda, config, write):
    mine = [
        write(name, "mine") for name in ("out/notes.txt", "out/tables/own.csv", "taken/report.html", "odd/run.json")
    ]
    onda("run", config, "--out", "out")
    onda("run", config, "--out", "out", "--seed", 2)
    for folder in ("taken", "odd"):
        assert "not written by" in onda("run", config, "--out", folder, status=2).err
    assert [Path(name).read_text() for name in mine] == ["mine"] * 4


def test_the_manifest_says_what_was_run_and_a_newer_format_is_refused(onda, config):
    onda("run", config)
    manifest = json.loads((FOLDER / "run.json").read_text())
    assert (manifest["format"], manifest["config"]["rules"]["hand_size"]) == (1, 12) and "numba" in manifest["versions"]
    assert len(manifest["strategies"]["mine.py"]["sha256"]["mine.py"]) == 64
    assert {path.suffix for path in FOLDER.rglob("*.*") if path.suffix} == {".json", ".csv", ".html"}
    (FOLDER / "run.json").write_text(json.dumps(manifest | {"format": 2}))
    assert "format 2" in onda("report", FOLDER, status=2).err


def test_a_run_folder_of_format_1_is_drawn_again_without_playing(onda, write, monkeypatch):
    shutil.copytree(ROOT / "tests/fixtures/run-format-1", "old")
    stored = tables("old")
    shutil.rmtree("old/tables")
    monkeypatch.delattr(Runner, "play")
    onda("report", "old")
    assert tables("old") == stored and Path("old/report.html").read_text(encoding="utf-8").count("<img") > 10


def test_a_folder_whose_run_json_is_lost_is_refused_and_left_alone(onda, config):
    onda("run", config)
    before = tables(FOLDER)
    (FOLDER / "run.json").write_text('{"form')
    assert "run.json" in onda("run", config, status=2).err
    (FOLDER / "run.json").unlink()
    assert "run.json" in onda("run", config, status=2).err and tables(FOLDER) == before


def test_sums_of_another_version_of_the_results_are_not_added_to(onda, config, played, monkeypatch):
    onda("run", config)
    monkeypatch.setattr("onda_sim.jobs.jobs.RESULTS_VERSION", -1)
    played.clear()
    onda("run", config)
    assert len(played) == 400


def test_a_file_that_another_program_holds_for_a_moment_is_replaced_after_all(tmp_path, monkeypatch):
    def held(times):
        refusals = iter(range(times))

        def replace(source, target):
            if next(refusals, None) is not None:
                raise PermissionError(errno.EACCES, "Access is denied")
            os.replace(source, target)  # noqa: PTH105

        monkeypatch.setattr(Path, "replace", replace)

    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    held(3)
    write_atomically(tmp_path / "table.csv", "new")
    held(99)
    with pytest.raises(PermissionError, match=r"open in another program.*table\.csv"):
        write_atomically(tmp_path / "table.csv", "newer")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


@pytest.mark.parametrize("release", ["release-2", "release-3"])
def test_an_old_run_folder_redraws_and_extending_it_keeps_its_results_in_earlier(onda, write, release):
    shutil.copytree(ROOT / "tests/fixtures" / release / "run", ".", dirs_exist_ok=True)
    stored = tables("folder")
    shutil.rmtree("folder/tables")
    onda("report", "folder")
    assert tables("folder") == stored
    for out in ("fresh", "folder"):
        onda("run", "run.toml", "--out", out, "--games", 48, "--threads", 1)
    assert tables("folder") == tables("fresh") != stored == tables("folder/earlier/1")


def test_a_saved_report_keeps_the_one_that_it_replaces(write):
    for answer in ("first", "second"):
        lab = Lab("greedy,greedy")
        lab.report.answer(answer)
        lab.save("out")
    assert "first" in Path("out/earlier/1/report.json").read_text() and "second" in Path("out/report.json").read_text()


def test_rows_come_back_whole_from_a_checkpoint_and_cut_ones_are_played_again(onda, write):
    shutil.copytree(ROOT / "tests/fixtures/release-3/run", ".", dirs_exist_ok=True)
    for _ in range(2):
        onda("run", "run.toml", "--out", "folder")
        assert tables("folder")["hands.csv"] == b"cards\n12\n"
