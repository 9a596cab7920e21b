import codecs
import json
import re

import pytest

from onda_sim import InputError
from onda_sim.formats.config import bundled_configs, load_config
from onda_sim.formats.settings import Settings

CLEAN = """study = "tide"
title = "Ebbe für alle"
players = ["greedy", "random"]
games = 1_000_000

[rules]
preset = "online"
turns = true
"""


def load(name, **flags):
    return load_config(name, Settings.read(flags))


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("1_000_000", "1e6"),
        CLEAN.replace("1_000_000", '"1,000,000"'),
        CLEAN.replace("study", "Study").replace("tide", "TIDE").replace("rules", "Rules").replace("online", "Online"),
        CLEAN.replace('["greedy", "random"]', '"greedy, random"'),
    ],
)
def test_a_config_as_people_save_it_reads_like_a_clean_one(write, saved):
    assert load(write("saved.toml", saved)).resolved() == load(write("clean.toml", CLEAN)).resolved()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title = 'x'", "'study' is missing"),
        ("study = 'tied'", "study: .*Did you mean 'tide'"),
        ("study = 'tide'\ngame = 5", "Did you mean 'games'"),
        ("study = 'tide'\ngames = 2.5", "games: expected a whole number from 1 to"),
        ("study = 'tide'\ngames = 1e14", "games: .* to 10,000,000,000,000"),
        ("study = 'tide'\ngames = '1.000'", "could mean two numbers"),
        ("study = 'tide'\ngames = 5\nprecision = 0.1", "not both"),
        ("study = 'tide'\nplayers = ['greedy']", "players: expected 2 to 5"),
        ("study = 'tide'\nplayers = ['greedy', 'gredy']", "players: .*Did you mean 'greedy'"),
        ("study = 'tide'\ntable_size = 3", "only the tournament study"),
        ("study = 'tide'\n[rules]\nhandsize = 9", "rules: .*Did you mean 'hand_size'"),
        ("study = 'tide'\n[rules]\nvalues = 5", "rules: hand_size = 12 for 4 players .* at most 5"),
        ("study = 'tide'\n[rules]\nbombs = [{shape = 'run', length = 7}]", "bombs: bomb A: length: .*length = 6"),
        ("study = 'balance'\n[grid]\nrounds = " + str([*range(1, 99)]) + "\njokers = [0, 1, 2]", "limit of 256"),
        ("study = 'tide'\ngames = ", "not valid TOML"),
        ("study = " + "[" * 5000, "nested too deeply"),
        ("a." * 100_000 + "a = 1", "nested too deeply"),
        ("games = 5\nstudy = “tide”", "line 2: .*curly quotes"),
        ("```toml\nstudy = 'tide'\n```", "line 1: .*Markdown fence"),
        ("study = 'tide'\n[rules]\nturns = True", "line 3: .*small letters"),
        ("study = 'tide'".encode("utf-16-le"), "save it as UTF-8"),
        (
            "study = 'tide'\n[rules]\nvalues = 12\nbombs = [{shape = 'single', lows = [1, 14]}]",
            "bomb A: lows: .*not 14",
        ),
        ("#" * 2**21, "larger than the limit of 1 MB"),
    ],
    ids=lambda text: str(text)[:40],
)
def test_a_bad_config_is_refused_with_its_file_key_and_cause_before_anything_starts(
    onda, write, tmp_path, text, message
):
    error = onda("run", write("my config.toml", text), status=2).err
    assert re.match(f"onda: my config.toml: .*{message}", error) and not (tmp_path / "reports").exists()


def test_flags_override_a_config(write):
    config = load(write("clean.toml", CLEAN), precision=0.1, seed=0, rules={"max_jokers_per_play": 2})
    assert (config.games, config.precision, config.seed) == (None, 0.1, 0)
    assert config.rules.changes() == ["max_jokers_per_play=2", "bomb_rotation=when_played"]


def test_a_grid_gives_every_combination(write):
    config = load(write("grid.toml", "study = 'balance'\n[grid]\nhand_size = [10, 12]\njokers = [1, 3]"))
    assert [(one.hand_size, one.jokers) for one in config.variants.values()] == [(10, 1), (10, 3), (12, 1), (12, 3)]


@pytest.mark.parametrize("name", bundled_configs())
def test_the_config_that_a_report_shows_reads_back_as_itself(write, name):
    config = load(name, rules={"bombs": [{"shape": "single", "lows": [1]}]})
    assert load(write("again.toml", config.as_toml())).resolved() == config.resolved()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("title", ["ação", "é", "5 € – Größe"])
def test_a_short_title_keeps_its_accents(write, title, encoding):
    assert load(write("a.toml", f'study = "tide"\ntitle = "{title}"'.encode(encoding))).title == title


def test_valid_utf_8_is_never_read_as_another_encoding(write):
    assert load(write("a.toml", 'study = "tide"\ntitle = "cж s€ecr"'.encode())).title == "cж s€ecr"


def test_a_sweep_takes_ranges(write):
    config = load(write("a.toml", "study = 'sweep'\n[sweep]\na = '-1..2'\nb = [0.5, '3..4']"))
    assert config.sweeps == {"a": [-1, 0, 1, 2], "b": [0.5, 3, 4]}


def test_a_policy_without_a_name_is_called_by_its_condition(write):
    write("mine.py", "")
    text = "study = 'mine.py'\n[[policies]]\nNever = 'leading'\n[[policies]]\nname = 'B'\nalways = 'bombed'"
    assert load(write("a.toml", text)).policies == (
        {"name": "never leading", "never": "leading"},
        {"name": "B", "always": "bombed"},
    )
    with pytest.raises(InputError, match="policies, entry 2: give a condition under either"):
        load(write("a.toml", text + "\nnever = 'turned'"))


@pytest.mark.parametrize(("comment", "encoding"), [("1 – 2", "cp1252"), ("żółć, Ťuk", "cp1250"), ("ход", "cp1251")])
def test_a_comment_in_a_windows_code_page_does_no_harm(write, comment, encoding):
    assert load(write("a.toml", f"# {comment}\nseed = 12\nstudy = 'tide'\n".encode(encoding))).seed == 12


def test_a_default_precision_follows_the_scoring_and_a_given_one_stays():
    doubled = {"card_penalty": 2, "joker_penalty": 2}
    assert load("tide", rules=doubled).precision == 2 * load("tide").precision
    assert load("tide", rules=doubled, precision=0.1).precision == 0.1


def test_flags_seat_other_players_or_another_table(onda, write):
    write("study.py", "def study(lab):\n    lab.report.answer(' '.join(lab.players))")
    write("run.toml", "study = 'study.py'\nplayers = 'greedy,random,tidy'")

    def seated(*flags):
        return json.loads(onda("run", "run.toml", "--json", *flags).out)["answers"][0]

    assert seated("--table-size", 2) == "greedy random" and seated("--table-size", 4) == "greedy random tidy greedy"
    assert seated("--players", "tidy,miser") == "tidy miser"
    assert seated("--players", "tidy", "--table-size", 3) == "tidy tidy tidy"
