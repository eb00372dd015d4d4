"""How large and how deep FHIR from outside may be."""

from typing import Any

MAX_DOCUMENT_BYTES = 128_000_000
"""A Bundle, a line of NDJSON or a server's reply. Each is held in memory whole."""
MAX_RESOURCE_BYTES = 8_000_000
MAX_DEPTH = 100


def megabytes(size: int) -> str:
    return f"{size // 1_000_000} MB"


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def may_be_too_deep(json: bytes) -> bool:
    """A test that is far quicker than `too_deep`, and clears nearly every resource."""
    return json.count(b"{") + json.count(b"[") > MAX_DEPTH
