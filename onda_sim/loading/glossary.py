"""What the compiler is told about the game, which it does not know."""

from ..errors import WRONG_RESULTS
from ..game.cards import Suit
from ..game.formations import Tide
from ..game.moves import Action
from ..game.patterns import Shape
from ..jit.declare import GLOSSARY

ENUM_ATTRIBUTES = {"action": Action, "shape": Shape, "tide": Tide, "other_tide": Tide, "suit": Suit}

GLOSSARY.enum_attributes.update(ENUM_ATTRIBUTES)
GLOSSARY.random_hint = "Compiled code draws only from the view. Use view.random()."
GLOSSARY.hints += [
    *((rf"Unknown attribute '{name}'", hint) for name, hint in WRONG_RESULTS.items()),
    (r"getitem\(PARAMS, Literal\[str\]\((\w+)", "Write view.params.{0}."),
    (r">>> contains\(Cards, (Literal\[)?int", "Cards hold cards. For a value, write `7 in cards.values()`."),
    (r">>> lt\(slice<", "To slice, use list(..) first, or `lowest(n)` for cards."),
    (r">>> (isnan|_number)\(", "A rating must be a number."),
]
