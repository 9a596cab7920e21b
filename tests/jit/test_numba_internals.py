"""One test for each private part of numba that we rely on. After an upgrade, these say what broke."""

import re

import numba
import numpy as np
import pytest
from helpers import ROOT
from numba.core import compiler

from onda_sim.engine.games import play_deals
from onda_sim.jit.compiler import translate_entry
from onda_sim.jit.declare import jitable, jitable_cold, jitable_rare
from onda_sim.jit.numba_internals import pipeline
from onda_sim.jit.primitives import RAISED, call
from onda_sim.jit.program import build, obstacles
from onda_sim.players.bots import BotLoader

TABLE, ROWS = np.arange(3), (2, 0, 1)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ONDA_CACHE_DIR", str(tmp_path))


def run(function, *words):
    return call(build(function, "a test").address, *words)


def test_numba_numbers_its_functions_from_a_counter_that_we_can_start_anywhere():
    def names():
        return set(re.findall(r"B\d+v(\d+)", "".join(translate_entry(lambda a, b, c: a, {}))))

    first, second = names(), names()
    assert first and not first & second and abs(int(min(first)) - int(min(second))) > 1000


def test_no_variable_of_the_engine_is_left_in_memory_that_is_taken_while_it_runs():
    assert "stacksave" not in build(play_deals, "the engine").text


def test_no_other_module_imports_a_private_part():
    importing = re.compile(r"^\s*(from|import) numba\.(?!extending\b)", re.MULTILINE)
    folders = {
        path.parent.name for path in (ROOT / "onda_sim").rglob("*.py") if importing.search(path.read_text("utf-8"))
    }
    assert folders == {"numba_internals"}


def test_a_function_stays_a_fragment_and_is_not_optimised_by_numba():
    def entry(a, b, c):
        return a - b

    texts = translate_entry(entry, {})
    assert sum("alloca" in text for text in texts) >= 2 and run(entry, 5, 3, 0) == 2


def test_the_engine_and_a_simple_strategy_need_nothing_of_numbas_front_end(monkeypatch):
    def refuse(_, function):
        raise AssertionError(f"{function.__qualname__} is not simple")

    monkeypatch.setattr(pipeline.LeanCompiler, "translated", refuse)
    tidy = BotLoader().load("tidy").strategy
    assert translate_entry(play_deals, {}) and translate_entry(tidy.entry(compiled=True), tidy.layout)


def test_the_passes_that_we_leave_out_are_still_in_numbas_pipeline(monkeypatch):
    seen, original = set(), compiler.Compiler.define_pipelines

    def noting(self):
        managers = original(self)
        seen.update(step for step, _ in managers[0].passes)
        return managers

    monkeypatch.setattr(compiler.Compiler, "define_pipelines", noting)
    translate_entry(lambda a, b, c: [a][0], {})
    assert seen >= {*pipeline._NEEDLESS_PASSES, *pipeline._CLOSURE_PASSES}


def test_a_helper_is_translated_once_for_all_kinds_of_caller_and_cold_ones_stay_apart():
    def shared(a):
        return a + 1

    def rare(a):
        return a * 3

    def large(a):
        return a * 5

    for function in (shared, rare, large):
        function.__module__ = "onda_sim.test"
    jitable(shared), jitable_rare(rare), jitable_cold(large)

    def entry(a, b, c):
        return shared(a) + rare(b) + large(c)

    text = "".join(translate_entry(entry, {}) + translate_entry(entry, {}))
    assert len(set(re.findall(r'define [^@]*@"(\w*6shared\w*)', text))) == 1
    assert re.search(r"define [^\n]*4rare[^\n]* cold noinline", text)
    assert re.search(r"define [^\n]*5large[^\n]*\) noinline", text)


def ping(n):
    return 0 if n == 0 else 1 + pong(n - 1)


def pong(n):
    return 0 if n == 0 else 2 + ping(n - 1)


def test_functions_that_call_each_other_need_no_address_of_this_process():
    def entry(a, b, c):
        return ping(a)

    assert run(entry, 5, 0, 0) == 7 and build(entry, "a test").symbols == ()


def test_a_walrus_keeps_its_value_and_a_loop_over_a_tuple_is_unrolled():
    def entry(a, b, c):
        for row in ROWS:
            if step := abs(row):
                a = a * 10 + step
        return [a][0]  # a list, so that numba's own front end translates this

    assert run(entry, 7, 0, 0) == 721 and "llvm.loop.unroll.full" in "".join(translate_entry(entry, {}))


def test_each_step_is_shown_with_its_types():
    def entry(a, b, c):
        items = [a]
        items[0] = a / 2
        _ = TABLE.item(0)
        return TABLE[TABLE][a] + (None if b else 1) == 1

    assert [one.line - entry.__code__.co_firstlineno for one in obstacles(entry)] == [2, 3, 4]


@pytest.mark.parametrize("variable", ["NUMBA_BOUNDSCHECK=0", "NUMBA_DISABLE_JIT=1"])
def test_numbas_environment_variables_change_nothing(monkeypatch, variable):
    def entry(a, b, c):
        return TABLE[a] + len(variable)

    with monkeypatch.context() as patch:
        patch.setenv(*variable.split("="))
        assert [run(entry, 2, 0, 0), run(entry, 3, 0, 0)] == [2 + len(variable), RAISED]
    numba.core.config.reload_config()


def test_a_users_own_numba_code_still_runs_after_sharing_built_ins_with_ours():
    def entry(a, b, c):
        return np.ones(a).argmax() + b

    assert run(entry, 3, 4, 0) == 4 == numba.njit(entry)(3, 4, 0)


def test_symbols_stay_apart_when_seeds_are_pinned(monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda _: 7)

    def symbols(amount):
        def entry(a, b, c):
            return a + amount

        return set(re.findall(r'define [^@]*@"(\w*5entry\w*)', "".join(translate_entry(entry, {}))))

    first, second = symbols(1), symbols(2)
    assert first and second and not first & second
