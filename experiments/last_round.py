"""Whether to play otherwise when you are ahead or behind in the last round."""

from collections.abc import Callable

from onda_sim import NO_MOVE, Cards, Feature, Fork, JokerFork, Kind, Lab, Move, View

CLEAR_GAP = 4  # points
BEHIND, CLOSE, AHEAD = "behind", "close", "ahead"
WINS = "wins in 100 games"


def is_last(view: View) -> bool:
    return view.round == view.rules.rounds - 1


def standing(view: View, choice: object) -> int:
    if not is_last(view):
        return -1
    best = view.others[0].score
    for other in view.others:
        best = max(best, other.score)
    return 0 if view.score <= best - CLEAR_GAP else 2 if view.score >= best + CLEAR_GAP else 1


def is_own_kind(view: View, move: Move) -> int:
    own = view.preferred(Kind.ANY)
    return int(own.action == move.action and (own.jokers_used > 0) == (move.jokers_used > 0))


STANDING = Feature(standing, "Your score", [BEHIND, CLOSE, AHEAD], "you are {}")
CHOSEN = Feature(is_own_kind, "The player's own kind of move", ["no", "yes"])


def in_last_round(kinds: int) -> Callable[[View], Move]:
    def preferred(view: View) -> Move:
        return view.preferred(kinds) if is_last(view) else NO_MOVE

    return preferred


def lowest(view: View) -> Cards:
    """Lay down your lowest cards."""
    return view.hand.lowest(view.rules.jokers) if is_last(view) else view.preferred_jokers()


def highest(view: View) -> Cards:
    """Lay down your highest cards."""
    return view.hand.highest(view.rules.jokers) if is_last(view) else view.preferred_jokers()


TOPICS = {
    "wild": ("Spending a joker", int(Kind.WILD)),
    "turn": ("Turning the tide", int(Kind.TURN)),
    "bomb": ("Bombing", int(Kind.BOMB)),
}
CLAIMS = 2 * len(TOPICS) * len(STANDING.labels)


def in_wins(found: dict) -> dict:
    return {key: estimate.times(100) for key, estimate in found.items()}


def joker_section(lab: Lab) -> None:
    ways = {"lowest cards": lowest, "highest cards": highest}
    found = in_wins(lab.fork(JokerFork("jokers", ways, [STANDING], objective="win")).by_way(STANDING))
    lab.report.section("Laying down jokers")
    how = "Two simple ways to choose, each against the player's own choice. Below zero, the simple way loses games."
    lab.report.bars("Simple joker choices by score", found, how, WINS, "Laying down the", STANDING.title)


def move_section(lab: Lab, name: str) -> list[str]:
    """Returns the changes that win more games: to make such a move where the player does not, or the reverse."""
    (doing, kinds), report = TOPICS[name], lab.report
    effects = lab.fork(Fork(name, in_last_round(kinds), int(Kind.ANY & ~kinds), [STANDING, CHOSEN], objective="win"))
    wins = in_wins(effects.by(STANDING, CHOSEN))
    shares = {level: effects.share(CHOSEN, "yes", STANDING, level) for level in effects.by(STANDING)}
    report.section(doing)
    how = "Of the moments in the last round at which it is possible, those at which the player chooses it."
    report.bars(f"{doing}: how often", shares, how, "% of chances", STANDING.title)
    cases = {"yes": "where the player would", "no": "where it would not"}
    priced = {(level, cases[chosen]): one for (level, chosen), one in wins.items()}
    report.bars(f"{doing} by score", priced, "Over the best other move.", WINS, STANDING.title, "Moments")
    if not wins or any(one.thin for one in wins.values()):
        return [f"These are too few games to tell about {doing.lower()}."]
    return [
        f"When you are {level}, {doing.lower()} {'less' if chosen == 'yes' else 'more'} often wins more games."
        for (level, chosen), one in wins.items()
        if one.sign(CLAIMS) == (-1 if chosen == "yes" else 1)
    ]


def what_the_score_is_worth(lab: Lab) -> str:
    """For a player who can heed the scores or not: the difference in games won."""
    player = lab.bot(lab.players[0])
    if "to_win" not in player.parameters:
        return ""
    heeding, heedless = (player.with_parameters({"to_win": to_win}) for to_win in (True, False))
    gain = lab.but(deals="the score", share=2).compare(heeding, heedless).win_gain.times(100)
    if gain.sign() <= 0:
        return ""
    return f" A computer that weighs the scores at every move wins {gain.value:.1f} more games in 100 for it."


def study(lab: Lab) -> None:
    lab.report.explain(
        {
            AHEAD: f"At least {CLEAR_GAP} points above every other player as the last round starts.",
            BEHIND: f"At least {CLEAR_GAP} points below the leader.",
            CLOSE: "Anything between.",
            WINS: "How many more games of 100 you win by making this choice, at one such decision.",
        }
    )
    played = [name for name, (doing, _) in TOPICS.items() if not lab.rules.is_idle(doing)]
    changes = dict.fromkeys(change for name in played for change in move_section(lab, name))
    as_usual = "Play as in any round. Ahead or behind, no simple change that was tried wins more games."
    answer = (" ".join(changes) or as_usual) + what_the_score_is_worth(lab)
    lab.report.question("What should I do in the last round?", answer)
    if lab.rules.jokers:
        joker_section(lab)
