"""The phrases that both verdicts' reasons are made of."""

import json
from typing import Any, NamedTuple

from medagent_graders.episode import Cause, Episode

_MAX_SHOWN = 160


class Finding(NamedTuple):
    cause: Cause
    reason: str


def shown(value: Any) -> str:
    """Any JSON value, short enough to stand in a sentence."""
    if value is None:
        return "missing"
    if isinstance(value, float):
        return f"{value:.8g}"
    try:
        text = json.dumps(value, ensure_ascii=False, default=str)
    except (RecursionError, ValueError):
        return "too large to show"
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…"


def ending(episode: Episode) -> str:
    how = "hit a limit" if episode.outcome == "limit" else "made an invalid action"
    return f"the agent {how}" + (f": {episode.detail}" if episode.detail else "")
