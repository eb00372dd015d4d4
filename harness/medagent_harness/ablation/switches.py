"""The five switches, and where a run has each."""

from medagent_harness.settings import Settings

SWITCHES = ("surface", "results", "calculator", "prompt", "memory")


def positions(settings: Settings) -> dict[str, str]:
    """With what a surface decides by default filled in."""
    return {
        "surface": settings.surface,
        "results": settings.result_form,
        "calculator": "on" if settings.has_calculator else "off",
        "prompt": "own" if settings.prompt_file else settings.prompt,
        "memory": settings.memory or "none",
    }
