"""Any answer as JSON: its fields are its keys."""

import json
import time
from functools import cache
from typing import Any

SCHEMA_VERSION = 1
TIMES = frozenset({"at", "latest", "earliest", "started", "since", "until"})
INLINED = frozenset({"citation", "hit", "passage"})  # their keys stand among those of whatever holds them


def to_json(answer: object, *, indent: int | None = None) -> str:
    # All but ASCII is escaped, so no control character of any kind reaches a terminal.
    return json.dumps({"schemaVersion": SCHEMA_VERSION, **plain(answer)}, indent=indent)


def plain(value: Any) -> Any:
    if fields := getattr(value, "_fields", None) or getattr(value, "__struct_fields__", None):
        inlined: dict[str, Any] = {}
        for name in fields:
            field = getattr(value, name)
            if name in INLINED:
                inlined |= plain(field) or {}
            else:
                inlined[_camel(name)] = iso(field) if name in TIMES and field is not None else plain(field)
        return inlined
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


def iso(at: int) -> str:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(at // 1000))}.{at % 1000:03}Z"


@cache
def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)
