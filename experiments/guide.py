"""The field guide: the card, then jokers, the tide and bombs, whether it holds, and the game itself."""

import bomb_cards
import bombs
import holds
import jokers
import luck
import seats
import tide
from answers import Answers

from onda_sim import Lab

EARLY_REPORT = True
TOPICS = {
    "jokers": (jokers, "Which cards to lay down as jokers"),
    "tide": (tide, "When to turn the tide"),
    "bombs": (bombs, "When a bomb is worth playing"),
}
HOLDS, GAME = "does_it_hold", "the_game"


def game_page(lab: Lab, told: Answers) -> None:
    luck.sections(lab.but(slack=2), {"someone who follows the card": told.checklist.player})
    seats.section(lab, [lab])
    if lab.rules.bombs:
        bomb_cards.section(lab)


def study(lab: Lab) -> None:
    told = Answers(lab)
    lab.report.as_index()
    evidence = {one.key: f"{HOLDS}/report.html#line-{one.number or one.key}" for one in told.checklist.sentences}
    told.card(lab, {} if lab.provisional else evidence | {"jokers": "jokers/report.html"})
    told.headline(lab)
    for question in told.checklist.answers:
        told.tell(lab, question, "" if lab.provisional else f"{question}/report.html")
    if lab.provisional:
        return
    for question in told.checklist.answers:
        script, title = TOPICS[question]
        script.study(lab.page(question, title), told)
    holds.page(lab.page(HOLDS, holds.TITLE), told)
    game_page(
        lab.page(GAME, "The game: luck, seats and the bomb cards" if lab.rules.bombs else "The game: luck and seats"),
        told,
    )
