"""Python's built-in ways to consume a sequence, spelled out as the loops that numba can translate.

`calls` reads these as templates. It puts a comprehension's own clauses in place of `for item in ITEMS`, and an
expression in place of each other name in capitals. A `raise` stops compiled play; Python then tells the story.
"""

import sys

_TEMPLATES = """
def sum():
    total = START
    for item in ITEMS:
        total = total + item
    return total

def compensated_sum():
    total, lost = START, 0
    for item in ITEMS:
        lost = lost + rounding_error(total, item)
        total = total + item
    return corrected(total, lost)

def prod():
    product = 1
    for item in ITEMS:
        product = product * item
    return product

def extreme():
    found = False
    for item in ITEMS:
        key = KEY
        if not found:
            best, best_key, found = item, key, True
        elif key {beats} best_key:
            best, best_key = item, key
    if not found:
        {if_empty}
    return best

def sorted():  # by insertion, which is stable, quick for short lists, and quick to compile
    items, keys, descending = [], [], REVERSE
    for item in ITEMS:
        key, place = KEY, len(keys)
        if key != key:
            raise ValueError
        items.append(item)
        keys.append(key)
        while place > 0 and (keys[place - 1] < key if descending else key < keys[place - 1]):
            items[place], keys[place] = items[place - 1], keys[place - 1]
            place = place - 1
        items[place], keys[place] = item, key
    return items

def next():
    for item in ITEMS:
        return item
    {if_empty}

def any():
    for item in ITEMS:
        if item:
            return True
    return False

def all():
    for item in ITEMS:
        if not item:
            return False
    return True

def list():
    items = []
    for item in ITEMS:
        items.append(item)
    return items

def distinct():
    items = []
    for item in ITEMS:
        if len(items) == 0 or item not in items:
            items.append(item)
    return items

def look_up():
    key = KEY
    if key not in KEYS:
        {if_empty}
    return VALUES[KEYS.index(key)]

def divmod():
    return LEFT // RIGHT, LEFT % RIGHT
"""
_ALIASES = {"max": "extreme", "min": "extreme", "sum": "compensated_sum" if sys.version_info >= (3, 12) else "sum"}

# The arguments that each consumer takes after its items: those that may be given by position, and the others.
ARGUMENTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "sum": (("start",), ()),
    **dict.fromkeys(["max", "min"], ((), ("key", "default"))),
    "sorted": ((), ("key", "reverse")),
    "next": (("default",), ()),
    **dict.fromkeys(["any", "all", "list"], ((), ())),
}


def template(name: str, has_default: bool) -> str:
    source = next(one for one in _TEMPLATES.split("\n\n") if f"def {_ALIASES.get(name, name)}(" in one)
    if_empty = "return DEFAULT" if has_default else "raise ValueError"
    return source.format(if_empty=if_empty, beats=">" if name == "max" else "<")
