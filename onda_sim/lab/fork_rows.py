"""A sample of forks as a DataFrame, a row each, so that a new cut needs no new `Feature` and no compile."""

import copy
import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..engine.forks import CHANCE_UNIT, ROW_EFFECT, ROW_LEVELS
from ..engine.probes import OPTION, Describe
from ..game.scoring import MARGIN_UNIT
from ..view.facts import FACT_COUNT, FACTS, fact_at
from ..view.moves import Move
from ..view.view import View
from .effects import Effects
from .frames import fact_columns
from .questions import Question

if TYPE_CHECKING:
    from .lab import Lab

MOST_ROUNDS = 20_000  # their rows are held in memory and in the checkpoint
# What the facts still mean when the cards go down as jokers.
_OF_JOKERS = ("round", "groups", "groups_after", "groups_shed", "end_cards", "outermost_cards", "lone_cards")


def _with_facts(describe: Describe, first: int) -> Describe:
    def describe_all(view: View, choice: Any, levels: list[int]) -> None:
        describe(view, choice, levels)
        code, cards, jokers = choice._as_choice()
        for index in range(FACT_COUNT):
            levels[first + index] = fact_at(view._observation, Move(max(code, 0), cards, jokers), index)

    return describe_all


def _labelled(levels: np.ndarray, labels: Any) -> pd.Categorical:
    """A level past the last label counts as the last, and a negative one is missing."""
    places, distinct = pd.factorize(pd.Index(labels))
    return pd.Categorical.from_codes(np.where(levels < 0, -1, places[levels.clip(0, len(labels) - 1)]), distinct)


def fork_rows(lab: "Lab", question: Question, first_only: bool) -> pd.DataFrame:
    """A row for each fork of the same deals as the question's sums, from the first on."""
    first_fact = OPTION + 1 + len(question.by)
    asked = copy.copy(question)
    asked._describe = _with_facts(question._describe, first_fact)
    job = lab.fork_job(asked, first_only)
    width = ROW_LEVELS + first_fact + FACT_COUNT + 2
    observer: Any = job.observer
    job = dataclasses.replace(job, observer=dataclasses.replace(observer, row_width=width, with_origin=True))
    rows = lab.totals(
        job, "Sampling forks", lambda pilot: Effects(question, pilot, job.rules).headlines(), MOST_ROUNDS
    ).rows
    rows = rows[rows[:, ROW_LEVELS + OPTION] >= 0]
    levels = rows[:, ROW_LEVELS:]
    facts = fact_columns(levels[:, first_fact:], _OF_JOKERS if question.forks_jokers else FACTS)
    columns: dict[str, Any] = {
        "deal": rows[:, -1],
        "effect": rows[:, ROW_EFFECT] / (CHANCE_UNIT if question.objective == "win" else MARGIN_UNIT),
    }
    if question.forks_jokers:
        columns["way"] = _labelled(levels[:, OPTION], question.options)
    else:
        columns["against"] = _labelled(rows[:, -2], FACTS["action"].words)
    for name, values in facts.items():
        columns[name] = _labelled(values, FACTS[name].words) if FACTS[name].words else values
    for feature in question.by:
        columns.setdefault(feature.name, _labelled(levels[:, question.column_of(feature)], feature.labels))
    return pd.DataFrame(columns)
