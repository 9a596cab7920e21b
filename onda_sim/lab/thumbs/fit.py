"""Rules of thumb: fitted on some deals, written as a strategy, and played on others."""

import inspect
import re
from dataclasses import dataclass

import numpy as np

from ...engine.forks import ROW_EFFECT, ROW_LEVELS
from ...engine.probes import OPTION
from ...errors import InputError
from ...game.scoring import MARGIN_UNIT
from ...stats.estimates import Estimate
from ...stats.trees import Leaf, fit_rules
from ..questions import Feature, Fork, JokerFork, Question
from ..trials import Trials
from .files import strategy_source, write_player

_FIT_SHARE = 0.5
_PROOF_SHARE = 0.5


@dataclass(frozen=True)
class Rule:
    text: str
    share: float  # of the decisions that offer the choice
    follower: str  # a player that follows this rule alone
    breaker: str  # one that does the opposite wherever it applies
    gain: Estimate  # of the follower over the studied player
    worth: Estimate  # of the follower over the breaker


@dataclass(frozen=True)
class RulesOfThumb:
    rules: list[Rule]
    file: str | None = None  # the strategy, relative to the report
    gain: Estimate | None = None  # of following all the rules over the studied player
    follower: str | None = None  # a player that follows them all; `:base=NAME` after it says how it plays elsewhere


def _condition(feature: Feature, low: int, high: int, lowest: int, highest: int) -> str:
    labels = [str(label) for label in feature.labels[max(low, 0) : high + 1]] or ["not counted"]
    if len(labels) > 1 and all(re.fullmatch(r"\d+\+?", label) for label in labels):
        words = f"at most {labels[-1]}" if low == lowest else f"{labels[0]} to {labels[-1]}"
        words = f"{labels[0]} or more" if high == highest else words
    else:
        words = " or ".join(labels)
    sentence = (feature.says or f"{feature.title[0].lower()}{feature.title[1:]} is {{}}").replace("{}", words)
    return sentence.replace("(s)", "" if words in ("1", "at most 1") else "s")


def _actions(question: Question) -> list[str]:
    if isinstance(question, JokerFork) and len(question.ways) > 1:
        return [(inspect.getdoc(way) or f"lay down: {name}").split("\n")[0] for name, way in question.ways.items()]
    if isinstance(question, Fork) and not callable(question.move) and not callable(question.against):
        return list(question.words)
    raise InputError(
        f"rules of thumb need a Fork between two Kinds, or a JokerFork with ways; '{question.name}' is neither"
    )


def _wording(question: Question, leaf: Leaf, levels: np.ndarray) -> str:
    action = _actions(question)[leaf.option].rstrip(".")
    conditions = [
        _condition(question.by[index], low, high, levels[:, index].min(), levels[:, index].max())
        for index, (low, high) in sorted(leaf.ranges.items())
    ]
    when = " and ".join(filter(None, [", ".join(conditions[:-1]), *conditions[-1:]]))
    return f"When {when}: {action[0].lower()}{action[1:]}." if when else f"As a rule: {action[0].lower()}{action[1:]}."


def _decisions(question: Question, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each decision: its levels, and what each action paid."""
    tried = rows[rows[:, ROW_LEVELS + OPTION] >= 0].reshape(-1, len(question.options), question.row_width)
    last = np.array([len(feature.labels) - 1 for feature in question.by], rows.dtype)
    levels = tried[:, 0, ROW_LEVELS + OPTION + 1 :].clip(-1, last)
    payoffs = tried[:, :, ROW_EFFECT] / MARGIN_UNIT
    return levels, payoffs if question.forks_jokers else np.pad(payoffs, [(0, 0), (0, 1)])


def fit_and_prove(trials: Trials, question: Question) -> RulesOfThumb:
    _actions(question)
    levels, payoffs = _decisions(question, trials.but(deals="fit", share=_FIT_SHARE).fork_rows(question))
    leaves = fit_rules(levels, payoffs)
    if not leaves:
        return RulesOfThumb([])
    context, studied = trials.context, trials.players[0]
    texts = [_wording(question, leaf, levels) for leaf in leaves]
    file = re.sub(r"\W+", "_", question.name, flags=re.ASCII) + "_rules.py"
    path = context.folder.path / trials.page / file
    source = strategy_source(question, leaves, texts, levels, context.bot(studied).spec(path.parent))
    player, proof = write_player(trials, file, source), trials.but(deals="proof", share=_PROOF_SHARE)
    rules = []
    for number, (leaf, text) in enumerate(zip(leaves, texts, strict=True), 1):
        follower, breaker = f"{player}:only={number}", f"{player}:only={number}:opposite=true"
        gain, worth = proof.compare(follower, studied).gain, proof.compare(follower, breaker).gain
        rules.append(Rule(text, leaf.share, follower, breaker, gain, worth))
    return RulesOfThumb(rules, file, proof.compare(player, studied).gain if len(rules) > 1 else rules[0].gain, player)
