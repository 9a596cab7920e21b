"""The learner's arithmetic: an actor and a critic, compiled by numba.

The critic sees every hand, and values each state of a round. A choice's advantage is the critic's λ-return after it
less the value before it. The actor's ratings are fitted to those advantages, which is a policy gradient with an entropy
bonus, and keeps the ratings in points. Early on, the rating of the choice taken is also fitted to its return, as whole
deals differ by far more than the choices of one decision do.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from ...game.options import MAX_PLAYERS
from . import experience as columns
from .experience import WHOLE
from .flat_weights import AMBITION, CRITIC_UNITS, MARGIN, UNITS, Parts
from .row_sums import gather_rows, scatter_rows

TRUST = 0.88  # λ for each move: how far the return follows the real round, and not the critic
_TRUST_AFTER = (TRUST ** np.arange(32)).astype(np.float32)
AVERAGED_STEPS = 4000
DAMPING = 0.5  # a row that is seldom seen takes smaller steps
DECAY = 0.02
_LARGEST_ERROR = np.float32(10)  # points

# No array is reference-counted. Nothing is cached, as numba's cache would not see the constants of other files change.
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy", "_nrt": False}
compiled = numba.njit(**_OPTIONS)
inlined = numba.njit(forceinline=True, **_OPTIONS)


class Scratch(NamedTuple):
    """Room to work in, for so many seats' states and decisions."""

    units: np.ndarray
    hidden: np.ndarray
    values: np.ndarray
    returns: np.ndarray
    advantages: np.ndarray
    targets: np.ndarray  # each decision's return
    awake: np.ndarray  # for the rating and for the glance: how often each unit was above zero, and then out of how many


def scratch_for(room: int) -> Scratch:
    by_seat = (room + 1, MAX_PLAYERS, 2)
    shapes = [(6, UNITS), (room, CRITIC_UNITS), by_seat, by_seat, (room,), (room,), (2, UNITS + 1)]
    return Scratch(*(np.zeros(shape, np.float32) for shape in shapes))


@inlined
def _value_state(weights: Parts, states: Any, state: int, players: int, hidden: Any, values: Any) -> None:
    """A seat's margin is its strength less the mean of the others'."""
    total = np.float32(0)
    for seat in range(players):
        units, strength, extra = hidden[state * players + seat], np.float32(0), np.float32(0)
        for unit in range(CRITIC_UNITS):
            units[unit] = 0
        gather_rows(
            units, weights.critic, states[state * players + seat], columns.CRITIC_ROWS, states.shape[1], CRITIC_UNITS
        )
        for unit in range(CRITIC_UNITS):
            active = max(units[unit], np.float32(0))
            strength, extra = (
                strength + active * weights.heads[MARGIN, unit],
                extra + active * weights.heads[AMBITION, unit],
            )
        values[state, seat, MARGIN], values[state, seat, AMBITION] = strength, extra
        total += strength
    for seat in range(players):
        values[state, seat, MARGIN] = (players * values[state, seat, MARGIN] - total) / (players - 1)


@inlined
def _backpropagate_critic(
    weights: Parts, gradient: Parts, line: Any, units: Any, margin: float, extra: float, scratch: Any
) -> None:
    for unit in range(CRITIC_UNITS):
        active = max(units[unit], np.float32(0))
        gradient.heads[MARGIN, unit] += margin * active
        gradient.heads[AMBITION, unit] += extra * active
        back = margin * weights.heads[MARGIN, unit] + extra * weights.heads[AMBITION, unit]
        scratch[unit] = back if active > 0 else np.float32(0)
    scatter_rows(scratch, gradient.critic, line, columns.CRITIC_ROWS, len(line), CRITIC_UNITS)


@compiled
def critic_gradient(
    weights: Parts, gradient: Parts, rounds: Any, states: Any, decisions: Any, players: int, room: Scratch
) -> None:
    """Adds the critic's gradient to `gradient`, and finds each decision's advantage over what the actor expected."""
    scratch, hidden, values, returns, advantages = (
        room.units[0],
        room.hidden,
        room.values,
        room.returns,
        room.advantages,
    )
    first_state, first_decision = 0, 0
    for line in rounds:
        end = line[columns.END_STATE]
        for state in range(first_state, end):
            _value_state(weights, states, state, players, hidden, values)
        for seat in range(players):
            returns[end, seat, MARGIN] = line[columns.MARGINS + seat] / WHOLE
            returns[end, seat, AMBITION] = (line[columns.REWARDS + seat] - line[columns.MARGINS + seat]) / WHOLE
        for state in range(end - 1, line[columns.FIRST_STATE] - 1, -1):
            moves = (
                states[min(state + 1, end - 1) * players, columns.MOVES_MADE]
                - states[state * players, columns.MOVES_MADE]
            )
            trust = _TRUST_AFTER[min(max(moves, 1), len(_TRUST_AFTER) - 1)]
            for seat in range(players):
                margin = returns[state + 1, seat, MARGIN] - values[state, seat, MARGIN]
                extra = returns[state + 1, seat, AMBITION] - values[state, seat, AMBITION]
                index = state * players + seat
                _backpropagate_critic(weights, gradient, states[index], hidden[index], margin, extra, scratch)
                returns[state, seat, MARGIN] = values[state, seat, MARGIN] + trust * margin
                returns[state, seat, AMBITION] = values[state, seat, AMBITION] + trust * extra
        for index in range(first_decision, line[columns.END_DECISION]):
            seat, before, after = (
                decisions[index, columns.SEAT],
                decisions[index, columns.BEFORE],
                decisions[index, columns.AFTER],
            )
            advantages[index] = -decisions[index, columns.EXPECTED] / WHOLE
            room.targets[index] = returns[after, seat, MARGIN] + returns[after, seat, AMBITION]
            for head in (MARGIN, AMBITION):
                advantages[index] += returns[after, seat, head] - values[before, seat, head]
        first_state, first_decision = end, line[columns.END_DECISION]


@compiled
def actor_gradient(
    network: Any, gradient: Any, decisions: Any, options: Any, gates: int, room: Scratch, glance: bool, anchor: float
) -> None:
    """Adds the gradient of each option's rating, times its push and its decision's advantage.

    The option taken is also drawn towards its return, with the weight `anchor`.
    The glance only imitates the full rating, so it leaves the rows that the two share alone.
    """
    shared_units, shared_gates, units = room.units[0], room.units[1], room.units[2]
    unit_gradient, gate_gradient, back = room.units[3], room.units[4], room.units[5]
    first_unit_row, awake = columns.SHARED_ROWS + gates, room.awake[int(glance)]
    for index in range(len(decisions)):
        line, advantage = decisions[index], 1 if glance else room.advantages[index]
        for unit in range(UNITS):
            shared_units[unit], shared_gates[unit], unit_gradient[unit], gate_gradient[unit] = 0, 0, 0, 0
        gather_rows(shared_gates, network, line, columns.SHARED_ROWS, first_unit_row, UNITS)
        gather_rows(shared_units, network, line, first_unit_row, len(line), UNITS)
        for number in range(line[columns.FIRST_OPTION], line[columns.END_OPTION]):
            option = options[number]
            push = np.float32(advantage * option[columns.PUSH] / WHOLE)
            gate = np.uint64(option[columns.GATE_ROW])
            for unit in range(UNITS):
                units[unit] = shared_units[unit]
            gather_rows(units, network, option, columns.OPTION_ROWS, len(option), UNITS)
            if anchor and option[columns.PUSH] > 0:
                error = room.targets[index]
                for unit in range(UNITS):
                    error -= max(units[unit], np.float32(0)) * (shared_gates[unit] + network[gate, unit])
                push += np.float32(anchor) * min(max(error, -_LARGEST_ERROR), _LARGEST_ERROR)
            awake[UNITS] += 1
            for unit in range(UNITS):
                awake[unit] += np.float32(units[unit] > 0)
            for unit in range(UNITS):
                back[unit] = push * (shared_gates[unit] + network[gate, unit]) if units[unit] > 0 else np.float32(0)
                unit_gradient[unit] += back[unit]
            for unit in range(UNITS):
                active = push * max(units[unit], np.float32(0))
                gradient[gate, unit] += active
                gate_gradient[unit] += active
            scatter_rows(back, gradient, option, columns.OPTION_ROWS, len(option), UNITS)
        if not glance:
            scatter_rows(gate_gradient, gradient, line, columns.SHARED_ROWS, first_unit_row, UNITS)
            scatter_rows(unit_gradient, gradient, line, first_unit_row, len(line), UNITS)


@compiled
def screen_gradient(screen: Any, gradient: Any, cards: Any) -> None:
    """Logistic regression on each card's chance to be laid down."""
    for line in cards:
        score = 0.0
        for row in line[columns.SCREEN_ROWS :]:
            score += screen[row]
        error = line[columns.LAID] / WHOLE - 1 / (1 + np.exp(-score))
        for row in line[columns.SCREEN_ROWS :]:
            gradient[row] += error


@compiled
def adam_step(weights: Any, gradient: Any, mean: Any, square: Any, average: Any, steps: int, rate: float) -> None:
    """Empties `gradient`, which has a line for each session, and keeps a running average of the weights."""
    unbias, step_size = np.float32(1 / (1 - 0.999**steps)), np.float32(rate)
    memory = np.float32(max(1 / AVERAGED_STEPS, 8 / (steps + 7)))
    total = gradient[0]
    for session in range(1, len(gradient)):
        part = gradient[session]
        for index in range(len(weights)):
            total[index] += part[index]
            part[index] = 0
    for index in range(len(weights)):
        value, total[index] = total[index] + np.float32(1e-9), 0  # or unused rows decay into slow, denormal numbers
        mean[index] += np.float32(0.2) * (value - mean[index])
        square[index] += np.float32(0.001) * (value * value - square[index])
        stride = mean[index] / (np.sqrt(square[index] * unbias) + np.float32(DAMPING))
        weights[index] += step_size * (stride - np.float32(DECAY) * weights[index])
        average[index] += memory * (weights[index] - average[index])


@compiled
def round_into(whole: Any, weights: Any, one: int) -> None:
    for index in range(len(weights)):
        whole[index] = np.int32(
            np.rint(min(max(weights[index] * np.float32(one), np.float32(-32767)), np.float32(32767)))
        )
