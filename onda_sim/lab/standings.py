"""Who scored what, and how often things happened."""

from dataclasses import dataclass
from typing import Any

from ..engine import frequencies, games
from ..engine.tally import Moments
from ..formats.rules import BOMB_LETTERS, Rules
from ..game.cards import MAX_VALUE
from ..game.scoring import MARGIN_UNIT, WIN_UNIT
from ..jobs.jobs import Job, Totals
from ..stats.estimates import Estimate, mean, rate, unseen_share


def effect_limits(rules: Rules) -> tuple[int, int]:
    """What no difference between two margins can pass."""
    least, most = rules.score_range()
    return -2 * (most - least), 2 * (most - least)


@dataclass(frozen=True)
class Standing:
    strategy: str
    score: Estimate  # points a game
    win_rate: Estimate
    margin: Estimate  # points a round


class Standings:
    def __init__(self, job: Job, totals: Totals) -> None:
        self._job, self._totals = job, totals
        self.games = totals.deals * job.games_a_deal
        self.rounds = self.games * job.rules.rounds
        self.decisions, self.turns, self.bombs = (
            mean(totals[cell]) for cell in (games.DECISIONS, games.TURNS, games.BOMBS)
        )
        least, most = job.rules.score_range()
        self.players = [
            Standing(
                bot.label,
                mean(totals[games.SCORE + index], 1, (least * job.rules.rounds, most * job.rules.rounds)),
                rate(totals[games.WINS + index], WIN_UNIT),
                mean(totals[games.MARGIN + index], MARGIN_UNIT, effect_limits(job.rules)),
            )
            for index, bot in enumerate(job.bots[: games.MAX_BOTS])
        ]
        self.scores, self.margins = [one.score for one in self.players], [one.margin for one in self.players]


class Comparison(Standings):
    """Two players in the same place on the same deals. `players` starts with the two, and `gain` is the first one's."""

    def checksum(self, player: int = 0) -> Moments:
        """Of every choice in one of the two players' games."""
        return self._totals[games.CHECKSUM + player]

    @property
    def same_games(self) -> bool:
        """Whether the two made the very same choices throughout."""
        return self.checksum(0) == self.checksum(1)

    def to_json(self) -> dict[str, Any]:
        gain, wins = self.gain, self.win_gain
        gains = {"gain": gain.value, "gain_ci": [gain.low, gain.high]}
        gains |= {"win_gain": wins.value, "win_gain_ci": [wins.low, wins.high]}
        return gains | {"games": self.games_each, "same_games": self.same_games}

    @property
    def gain(self) -> Estimate:
        """In margin a round."""
        return mean(self._totals[games.CONTRAST], MARGIN_UNIT, effect_limits(self._job.rules))

    @property
    def games_each(self) -> int:
        return self._totals[games.SCORE].n

    @property
    def win_gain(self) -> Estimate:
        """The same in the share of games won. Of one player alone, it is that player's share."""
        sums = self._totals[games.WIN_CONTRAST]
        if sums.n and sums.total_squares == 0:  # no deal was won differently, so few can be
            unseen = unseen_share(sums.deals)
            return Estimate(0.0, -unseen, unseen, sums.n, sums.deals)
        return mean(sums, WIN_UNIT, (-1, 1))

    def _game_variance(self, index: int) -> float:
        """Of one game's margin a round, from game to game."""
        squares, unit = self._totals[games.MARGIN_SQUARED + index], MARGIN_UNIT * self._job.rules.rounds
        return max(squares.total / squares.n / unit**2 - self.players[index].margin.value ** 2, 0.0)

    @property
    def luck(self) -> float:
        """The standard deviation of the first player's margin a round, from game to game."""
        return self._game_variance(0) ** 0.5


def out_of(sums: Moments, deals: int, per_deal: int) -> Moments:
    """For a cell that only counted events: the same sums, out of a fixed number of chances in every deal."""
    return Moments(deals, deals * per_deal, sums.total, deals * per_deal**2, per_deal * sums.total, sums.total_squares)


@dataclass(frozen=True)
class Style:
    """Turns, bombs and wilds are for one seat in one round. The rest are shares of the jokers laid down."""

    turns: Estimate
    bombs: Estimate
    wilds: Estimate
    joker_values: dict[int, Estimate]
    joker_fates: dict[str, Estimate]


@dataclass(frozen=True)
class BombUse:
    playable: Estimate  # share of the tricks under this card in which someone could bomb
    played: Estimate  # share of those tricks in which someone did


class Frequencies(Standings):
    def __init__(self, job: Job, totals: Totals) -> None:
        super().__init__(job, totals)
        rules = job.rules
        self.lead_changes = mean(totals[frequencies.LEAD_CHANGES])
        self.margin_by_position = [
            mean(totals[frequencies.POSITION_MARGIN + position], MARGIN_UNIT, effect_limits(rules))
            for position in range(job.players)
        ]
        self.turned_by_trick = self._rates(frequencies.TURNED_IN_TRICK, frequencies.MOST_TRICKS, first=1)
        self.turn_taken_by_hand = self._rates(frequencies.TURN_TAKEN_BY_HAND, frequencies.MOST_IN_HAND, first=0)
        self.styles = [self._style(index) for index in range(len(job.bots))]
        cells = frequencies.BOMB_PLAYABLE, frequencies.BOMB_PLAYED
        self.bomb_use = {
            f"{BOMB_LETTERS[index]}: {bomb}": BombUse(*(rate(totals[cell + index]) for cell in cells))
            for index, bomb in enumerate(rules.bombs)
        }

    def _rates(self, cell: int, count: int, first: int) -> dict[int, Estimate]:
        return {first + step: rate(self._totals[cell + step]) for step in range(count) if self._totals[cell + step].n}

    def _style(self, index: int) -> Style:
        totals, rules = self._totals, self._job.rules
        hands = rules.rounds * sum(lineup.count(index) for lineup in self._job.orders[0])

        def share(cell: int) -> Estimate:
            return rate(out_of(totals[cell], totals.deals, hands * rules.jokers))

        cells = (frequencies.TURNS_BY_BOT, frequencies.BOMBS_BY_BOT, frequencies.WILDS_BY_BOT)
        turns, bombs, wilds = (
            mean(out_of(totals[cell + index], totals.deals, hands), 1, (0, rules.hand_size_for(self._job.players)))
            for cell in cells
        )
        values, fates = (
            frequencies.LAID_VALUE + index * MAX_VALUE,
            frequencies.FATE_BY_BOT + index * frequencies.FATE_COUNT,
        )
        return Style(
            turns,
            bombs,
            wilds,
            {value: share(values + value - 1) for value in range(1, rules.values + 1)},
            {fate: share(fates + index) for index, fate in enumerate(frequencies.FATES)},
        )
