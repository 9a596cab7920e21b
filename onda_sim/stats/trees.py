"""Finds a few simple conditions under which one option pays best, with a shallow decision tree."""

from dataclasses import dataclass

import numpy as np

MOST_RULES = 5
_DEPTH = 3
_LEAST_SHARE = 0.03  # of the decisions, for a rule to be worth remembering
_LEAST_ROWS = 50
_CLEAR = 4.0  # standard errors; strict, as the tree tried many splits and the rows of a deal are alike


@dataclass(frozen=True)
class Leaf:
    ranges: dict[int, tuple[int, int]]  # for a feature's index, the lowest and highest level
    option: int
    share: float  # of the decisions
    stake: float  # share times the option's lead over the last option, or over the first if it is the last


def _clearly_above(better: np.ndarray, worse: np.ndarray) -> bool:
    gaps = better - worse
    return bool(len(gaps) > 1 and gaps.mean() > _CLEAR * gaps.std() / np.sqrt(len(gaps)))


def fit_rules(levels: np.ndarray, payoffs: np.ndarray) -> list[Leaf]:
    """A row is a decision: its levels, and what each option paid. Leaves with no clear option are dropped."""
    from sklearn.tree import DecisionTreeClassifier

    regrets = payoffs - payoffs.min(axis=1, keepdims=True, initial=np.inf)
    rows, options = np.nonzero(regrets)
    if len(payoffs) < _LEAST_ROWS or not len(rows):
        return []
    levels = levels if levels.shape[1] else np.zeros((len(levels), 1), int)
    # Weighted so, the heaviest class of a leaf is the option with the best mean there.
    classifier = DecisionTreeClassifier(max_depth=_DEPTH, min_weight_fraction_leaf=_LEAST_SHARE, random_state=0)
    tree = classifier.fit(levels[rows], options, sample_weight=regrets[rows, options]).tree_

    def leaves(node: int, inside: np.ndarray, ranges: dict[int, tuple[int, int]]) -> list[tuple[dict, np.ndarray]]:
        """A split stays only if some leaf below it clearly wants another option than this node does."""
        if tree.children_left[node] < 0:
            return [(ranges, inside)]
        feature, cut = int(tree.feature[node]), int(np.floor(tree.threshold[node]))
        low, high = ranges.get(feature, (int(levels[:, feature].min()), int(levels[:, feature].max())))
        left = levels[:, feature] <= cut
        below = leaves(tree.children_left[node], inside & left, {**ranges, feature: (low, cut)})
        below += leaves(tree.children_right[node], inside & ~left, {**ranges, feature: (cut + 1, high)})
        here = payoffs[inside].mean(axis=0).argmax()
        differs = (
            _clearly_above(payoffs[rows, payoffs[rows].mean(axis=0).argmax()], payoffs[rows, here]) for _, rows in below
        )
        return below if any(differs) else [(ranges, inside)]

    found = []
    for ranges, inside in leaves(0, np.ones(len(payoffs), bool), {}):
        paid = payoffs[inside]
        option = int(paid.mean(axis=0).argmax())
        rival = paid[:, 0 if option == paid.shape[1] - 1 else -1]
        if _clearly_above(paid[:, option], rival):
            share = float(inside.mean())
            found.append(Leaf(ranges, option, share, share * float((paid[:, option] - rival).mean())))
    kept = sorted(found, key=lambda leaf: -leaf.stake)[:MOST_RULES]
    return sorted(kept, key=lambda leaf: (leaf.option, -leaf.stake))
