"""Python's built-in ways to consume a sequence, spelled out as the loops that numba can translate.

`calls` reads these as templates. It puts a comprehension's own clauses in place of `for item in ITEMS`, and an
expression in place of each other name in capitals. A `raise` stops compiled play; Python then tells the story.
"""

import sys

_SUM = """
def total():
    total = START
    for item in ITEMS:
        total = total + item
    return total
"""

_COMPENSATED_SUM = """
def total():
    total, lost = START, 0
    for item in ITEMS:
        lost = lost + rounding_error(total, item)
        total = total + item
    return corrected(total, lost)
"""

_EXTREME = """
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
"""

# By insertion, which is stable, quick for short lists, and quick to compile.
_SORTED = """
def in_order():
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
"""

_FIRST = """
def first():
    for item in ITEMS:
        return item
    {if_empty}
"""

_ANY = """
def is_any():
    for item in ITEMS:
        if item:
            return True
    return False
"""

_ALL = """
def are_all():
    for item in ITEMS:
        if not item:
            return False
    return True
"""

_LIST = """
def listed():
    items = []
    for item in ITEMS:
        items.append(item)
    return items
"""

_DISTINCT = """
def distinct():
    items = []
    for item in ITEMS:
        if len(items) == 0 or item not in items:
            items.append(item)
    return items
"""

_LOOK_UP = """
def look_up():
    key = KEY
    if key not in KEYS:
        {if_empty}
    return VALUES[KEYS.index(key)]
"""

_PRODUCT = """
def product():
    product = 1
    for item in ITEMS:
        product = product * item
    return product
"""

_DIVMOD = """
def quotient_and_rest():
    return LEFT // RIGHT, LEFT % RIGHT
"""

_TEMPLATES = {
    "prod": _PRODUCT,
    "divmod": _DIVMOD,
    "sum": _COMPENSATED_SUM if sys.version_info >= (3, 12) else _SUM,
    "max": _EXTREME.replace("{beats}", ">"),
    "min": _EXTREME.replace("{beats}", "<"),
    "sorted": _SORTED,
    "next": _FIRST,
    "any": _ANY,
    "all": _ALL,
    "list": _LIST,
    "distinct": _DISTINCT,
    "look up": _LOOK_UP,
}

# The arguments that each consumer takes after its items: those that may be given by position, and the others.
ARGUMENTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "sum": (("start",), ()),
    "max": ((), ("key", "default")),
    "min": ((), ("key", "default")),
    "sorted": ((), ("key", "reverse")),
    "next": (("default",), ()),
    "any": ((), ()),
    "all": ((), ()),
    "list": ((), ()),
}


def template(name: str, has_default: bool) -> str:
    return _TEMPLATES[name].format(if_empty="return DEFAULT" if has_default else "raise ValueError").lstrip()
