"""Damage for a log: to its bytes, or to one value in its JSON."""

import json

ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    "",
    "x",
    "\ud83d",
    "\0",
    [],
    [None],
    ["x"],
    [[]],
    [{}],
    {},
    {"type": []},
]


def with_odd_value(text, chance):
    """The JSON with one value, at any depth, replaced by one of another type, or left out."""
    top = [json.loads(text)]
    places = []
    waiting = [top]
    for holder in waiting:
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            waiting += [holder[key]] if isinstance(holder[key], dict | list) else []
    holder, key = chance.choice(places)
    if holder is not top and chance.random() < 0.15:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return json.dumps(top[0]).encode()


def damaged(piece, chance):
    """A line or a document, damaged in one place. No line end is added."""
    try:
        if chance.random() < 0.8:
            return with_odd_value(piece, chance)
    except (ValueError, RecursionError):
        pass
    cut = chance.randint(0, len(piece))
    return (
        piece[:cut]
        + chance.choice([b"", b"\0\0\0", b"\xff", b'"', b"\\", b"{", b"]"])
        + piece[cut + chance.choice([0, 1, 40, len(piece)]) :]
    )
