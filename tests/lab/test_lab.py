import nbclient
import nbformat
import pytest
from helpers import ROOT, code_blocks, lines

from onda_sim import Estimate, Feature, Fork, Kind, Lab, run_experiment
from onda_sim.files import STRATEGIES
from onda_sim.jit import program
from onda_sim.lab.tournaments import places_of

GREEDY = 'players = ["greedy", "greedy", "greedy"]\n'
NULL = """
import findings
from onda_sim import Fork

def any_move(view):
    return view.random_move()

MOVES = Fork("moves", any_move, any_move)

def study(lab):
    for number in range(20):
        effects = lab.but(deals=str(number)).fork(MOVES)
        assert effects.overall.half_width > 0.01
        lab.report.answer(findings.says("It", effects.overall))
"""


def answers(onda, *words):
    return lines(onda("run", *words, "--json").out)[0]["answers"]


def test_the_manuals_study_runs(onda, write):
    (script,) = code_blocks("docs/studies.md")
    write("leads.py", script)
    found = run_experiment(write("leads.toml", f'study = "leads.py"\ngames = 500\n{GREEDY}'))
    effects = found["effects"].set_index("level")
    assert len(script.splitlines()) < 40 and effects.effect["1"] == 0 and effects.high["all"] < 0
    assert effects.n["all"] == effects.n.drop("all").sum() == found["by_cards_in_hand"].n.sum()


@pytest.mark.slow
def test_a_planted_null_gives_no_more_findings_than_chance(onda, write):
    write("null.py", NULL)
    found = answers(onda, write("null.toml", f'study = "null.py"\ngames = 400\n{GREEDY}'))
    assert len(found) == 20 and sum("makes no clear difference" in answer for answer in found) >= 18


def test_precision_sets_the_size_of_a_study(write):
    write("leads.py", code_blocks("docs/studies.md")[0])
    overall = run_experiment(write("leads.toml", f'study = "leads.py"\nprecision = 0.02\n{GREEDY}'))["effects"].iloc[0]
    assert 0.014 < overall.high - overall.effect <= 0.02


def test_a_failing_study_is_shown_by_its_own_line(onda, write):
    write("bad.py", "def study(lab):\n    lab.report.answer(1 / 0)\n")
    error = onda("run", write("bad.toml", f'study = "bad.py"\n{GREEDY}'), status=1).err
    assert "bad.py, line 2" in error and "ZeroDivisionError" in error and "Traceback" not in error


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 5])
def test_entering_a_strategy_twice_changes_no_rating(write, size):
    write("twin.py", (STRATEGIES / "greedy.py").read_text())
    once, twice = (
        run_experiment(
            write("cup.toml", f'study = "tournament"\ngames = 1000\ntable_size = {size}\nplayers = "{field}"')
        )["ratings"].set_index("strategy")
        for field in ("random,greedy,tidy", "random,greedy,tidy,twin.py")
    )
    assert twice.rating.drop("twin.py").equals(once.rating) and once.index[-1] == "random"
    assert twice.loc["twin.py"].equals(twice.loc["greedy"]) and twice.tie["greedy"] == "tied"


TEACHER = """
from onda_sim import Fork, Kind

PARAMS = {"teacher": "%s"}

def taught(view):
    %s
    return view.params.teacher.choose_move(view)

def own(view):
    return view.preferred(Kind.ANY)

def study(lab):
    lab.report.record("taught", lab.fork(Fork("taught", taught, own)))
"""


@pytest.mark.slow
def test_a_study_asks_a_player_of_its_own(write):
    def effect(teacher, line="pass"):
        write("ask.py", TEACHER % (teacher, line))
        return run_experiment({"study": "ask.py", "players": "greedy,greedy", "games": 60})["effects"].iloc[0]

    itself, worse = effect("greedy"), effect("random")
    assert itself.n > 1000 and (itself.low, itself.high) == (0, 0) and worse.high < 0
    assert effect("random", "import json; json.dumps({})").equals(worse)  # uncompiled


@pytest.mark.slow
def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert (tmp_path / "reports/tour/report.html").is_file()
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ()))


def test_a_prepared_lab_compiles_nothing_more(monkeypatch):
    lab, bomb = Lab("greedy,greedy", 20), Fork("bomb", Kind.BOMB, Kind.PASS)
    monkeypatch.setattr(program, "_programs", {})
    lab.prepare(bomb)
    prepared = set(program._programs)
    assert lab.play().rounds and lab.fork(bomb).overall.n and set(program._programs) == prepared


SHORT_HAND = 3


@pytest.mark.slow
def test_a_global_that_changes_between_two_forks_is_played(monkeypatch):
    def is_short(view, move):
        return int(view.hand_size <= SHORT_HAND)

    feature = Feature(is_short, "Short", ["no", "yes"])
    question, lab = Fork("turn", Kind.TURN, ~Kind.TURN, by=[feature]), Lab("greedy,greedy", 200)
    few = lab.fork(question).by(feature)["yes"].n
    monkeypatch.setitem(globals(), "SHORT_HAND", 8)
    assert lab.fork(question).by(feature)["yes"].n > few


def test_a_rating_is_a_margin_that_was_measured():
    result = Lab("random,greedy,tidy", 2000).tournament(3)
    alone = Lab(["random", result.yardstick, result.yardstick], 6000, seed=9).compare("random").gain
    assert list(result.places.values()) == [1, 2, 3] and result.ratings[result.yardstick].value == 0
    assert not result.ratings["random"].minus(alone).sign()


def test_a_chain_of_near_ties_is_no_tie_of_all():
    ratings = {str(place): Estimate(-place, -place - 0.6, -place + 0.6, 100, 100) for place in range(5)}
    assert list(places_of(ratings).values()) == [1, 1, 3, 3, 5]
