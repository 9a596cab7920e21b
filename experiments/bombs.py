"""When a bomb is worth playing: at once or later, the next bomb's cards, and jokers in a bomb."""

import answers
import findings
import pandas as pd
import topics
from answers import Answers
from checklist_pages import WORTH_HAVING
from situations import BOMB_CARD, HAND, JOKERS, PLAN, REST, SHORTEST, SPENT, TABLE, TO_ACT, TRICK, suited_to

from onda_sim import Fork, Kind, Lab, RulesOfThumb

EARLY_REPORT = True
FEATURES = [SPENT, BOMB_CARD, TABLE, HAND, TRICK, REST, JOKERS, SHORTEST, TO_ACT, PLAN]
BOMB = Fork("bomb", Kind.BOMB, ~Kind.BOMB, by=FEATURES, words=("bomb", "do not bomb"))
BOMBING = "action == 'bomb'"


def at_once_or_later(lab: Lab) -> None:
    half = (lab.rules.hand_size_for(len(lab.players)) - lab.rules.jokers) // 2
    at_once, stuck = "Bomb at once, whenever you can without a joker", "Wait until you have no ordinary play"
    late = f"Wait until you hold {half} cards or fewer"
    policies = {
        at_once: {"always": f"{BOMBING} and jokers_used == 0"},
        stuck: {"never": f"{BOMBING} and can_play"},
        late: {"never": f"{BOMBING} and hand_cards > {half}"},
        "Never bomb": {"never": BOMBING},
    }
    prices = topics.price_list(lab, "At once, or wait?", "The price of a fixed time to bomb", policies)
    neither = all(prices[name].sign(len(prices)) < 0 for name in (at_once, stuck, late))
    verdict = "Neither as a rule. " if neither else ""
    lab.report.answer(
        f"At once, or wait? {verdict}In points a round for {lab.players[0]}, bombing at every chance "
        f"{topics.costs(prices, at_once)}, waiting until it has no ordinary play {topics.costs(prices, stuck)}, and "
        f"waiting until it holds {half} cards {topics.costs(prices, late)}."
    )


def next_bomb(lab: Lab, told: Answers) -> None:
    """Here the question is whether to add something to the checklist, so its player is the one who is held."""
    always, leads = "Never break up the next bomb", "Never break it up with a lead"
    policies = {always: {"never": "breaks_next_bomb"}, leads: {"never": "breaks_next_bomb and leading"}}
    reader = lab.but([told.checklist.player, *lab.players[1:]])
    prices = topics.price_list(reader, "The next bomb", "The price of keeping the next bomb's cards", policies)
    verdict = {1: "Keep them.", 0: "It hardly matters.", -1: "Break them up when the checklist says so."}
    sign = prices[always].sign(len(prices))
    lead = verdict[sign] if sign or prices[always].within(WORTH_HAVING) else "These games leave it open."
    lab.report.answer(
        f"Keep the cards for the next bomb? {lead} In points a round for a checklist player, always keeping them "
        f"{topics.costs(prices, always)}, and keeping them only when leading {topics.costs(prices, leads)}."
    )


def jokers_in_bombs(lab: Lab) -> None:
    never = "Never spend a joker on a bomb"
    always = "Spend a joker whenever it makes a bomb"
    policies = {
        never: {"never": f"{BOMBING} and jokers_used > 0"},
        "Never spend two": {"never": f"{BOMBING} and jokers_used > 1"},
        always: {"always": f"{BOMBING} and jokers_used <= 1"},
    }
    prices = topics.price_list(lab, "A joker in a bomb?", "The price of a fixed rule on jokers in bombs", policies)
    often = prices[always].sign(len(prices)) < 0
    verdict = f"Yes{', but not every time' if often else ''}. " if prices[never].sign(len(prices)) < 0 else ""
    lab.report.answer(
        f"Is a joker worth spending on a bomb? {verdict}In points a round for {lab.players[0]}, never doing so "
        f"{topics.costs(prices, never)}, and always doing so {topics.costs(prices, always)}."
    )


def frequencies(lab: Lab) -> None:
    uses = lab.play().bomb_use
    frame = pd.DataFrame(
        [[name, use.held, use.playable, use.played, use.takes_trick, use.played.n] for name, use in uses.items()],
        columns=["bomb", "held %", "playable %", "played %", "takes the trick %", "tricks"],
    )
    how = (
        "Frequencies, not effects. Held: starting hands that have it without jokers. Playable and played: the tricks "
        "under that card in which anyone could, or did, bomb. Takes the trick: the bombs that nobody beat."
    )
    lab.report.section(
        "The bomb cards", "They lie in a stack, and are lettered in its order. Suited means of one suit."
    )
    lab.report.table("How often each bomb comes up", frame, how)


def study(lab: Lab, with_rules: bool = True, told: Answers | None = None) -> findings.Findings | None:
    told = topics.open_page(lab, "bombs", told)
    if not lab.rules.bombs:
        lab.report.record("bomb")
        return None
    if first := [f"“{line.text}”" for line in told.checklist.lines if line.text.startswith(("Bomb ", "Play a bomb"))]:
        lab.report.text(f"The whole checklist also has lines for bombs alone: {' '.join(first)}")
    if lab.provisional:
        return None
    at_once_or_later(lab)
    next_bomb(lab, told)
    if lab.rules.jokers:
        jokers_in_bombs(lab)
    question = suited_to(lab, BOMB)
    effects = topics.by_situation(lab, question, "bomb", [SPENT, BOMB_CARD])
    frequencies(lab)
    answers.stronger_play(lab, told, "bombs")
    topics.examples(lab, told, Kind.BOMB)
    thumbs = topics.rules_of_thumb(lab, question) if with_rules else RulesOfThumb([])
    return findings.Findings(told.checklist.answers.get("bombs", ""), question, effects.overall.sign(), thumbs)
