"""What the compiler is told about the game, which it does not know."""

from ..errors import WRONG_RESULTS
from ..game.cards import Suit
from ..game.formations import Tide
from ..game.moves import Action
from ..game.patterns import Shape
from ..jit.declare import Glossary

ENUM_ATTRIBUTES = {"action": Action, "shape": Shape, "tide": Tide, "other_tide": Tide, "suit": Suit}

_BY_VALUE = (
    "To count by value, use `cards.count(value)` or `cards.values(at_least=2)`; to split a hand, `cards.groups()`. "
    "For other counts, use a list such as `[0] * 16`."
)
_NAME_HINTS = [
    (r"\b_?random\b", "Compiled code draws only from the view. Use view.random() or view.random_below(count)."),
    (r"^collections\b|^itertools\.groupby$|^builtins\.(dict|set|frozenset)$", _BY_VALUE),
    (r"^itertools\b", "Write the loops out. `cards.groups()` splits a hand, and `view.joker_choices()` lists jokers."),
    (r"^builtins\.print$", 'Use view.note("text"), which `onda replay` shows. `--debug` runs it as it is.'),
]
_ERROR_HINTS = [
    *((rf"Unknown attribute '{name}'", hint) for name, hint in WRONG_RESULTS.items()),
    (r"getitem\(PARAMS, Literal\[str\]\((\w+)", "Write view.params.{0}."),
    (r">>> contains\(Cards, (Literal\[)?int", "Cards hold cards. For a value, write `7 in cards.values()`."),
    (r">>> lt\(slice<", "To slice, use list(..) first, or `lowest(n)` for cards."),
    (r">>> (isnan|_number)\(", "A rating must be a number."),
]
GLOSSARY = Glossary(_ERROR_HINTS, _NAME_HINTS, ENUM_ATTRIBUTES)
