"""How large and how deep FHIR from outside may be."""

from typing import Any

MAX_DOCUMENT_BYTES = 128_000_000
"""A Bundle, a line of NDJSON or a server's reply. Each is held in memory whole."""
MAX_RESOURCE_BYTES = 8_000_000
MAX_DEPTH = 100

_CONTAINERS = frozenset({dict, list})


def megabytes(size: int) -> str:
    return f"{size // 1_000_000} MB"


def too_deep(value: Any, json: bytes) -> bool:
    """`json` is the text that `value` was parsed from. Counting its brackets clears nearly every resource."""
    if json.count(b"{") + json.count(b"[") <= MAX_DEPTH:
        return False
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in _CONTAINERS
        ]
        if not level:
            return False
    return True
