"""`medagent run` and `medagent ablate`, which take the same flags."""

import re
from collections.abc import Coroutine
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from medagent_ehr.errors import InputError, tell

T = TypeVar("T")

RUN_HELP = """Run an agent through tasks, and grade it.

Exit status: 0 for a complete run whatever its score, 1 where episodes ended in error, 2 for bad input."""
ABLATE_HELP = """Run a grid of settings, and report what each switch is worth.

These take comma lists: --surface, --results, --calculator, --prompt, --memory (none is a value),
--agent and --model."""


def _flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=f"<{metavar}>", help=help, show_default=False)


def run_or_ablate(
    context: typer.Context,
    agent: Annotated[
        str | None,
        _flag(
            "name",
            "reference (the default), silent, blind, glance, claude-code, codex, gemini-cli or interactive.",
        ),
    ] = None,
    model: Annotated[
        str | None, _flag("provider:name", "A model: openai:…, anthropic:… or google:….")
    ] = None,
    base_url: Annotated[
        str | None, _flag("url", "The model's server, such as vLLM, Ollama or llama.cpp.")
    ] = None,
    command: Annotated[str | None, _flag("cmd", "A program to start for each task, without a shell.")] = None,
    tasks: Annotated[
        str | None, _flag("suite|file", "core (the default), extended, safety or a task file.")
    ] = None,
    ehr: Annotated[
        str | None,
        _flag("ehr", "builtin:NAME, a FHIR server's URL, FHIR files or a store. By default the suite's own."),
    ] = None,
    only: Annotated[str | None, _flag("family|id,…", "Only these families or tasks.")] = None,
    split: Annotated[str | None, _flag("train|test", "Only one fixed half of the patients.")] = None,
    limit: Annotated[int | None, _flag("n", "Only so many tasks, from each family in turn.")] = None,
    trials: Annotated[int | None, _flag("k", "Times to try each task: 1 by default.")] = None,
    out: Annotated[
        Path | None, _flag("dir", "The run folder, new under runs/ by default. Give it again to resume.")
    ] = None,
    concurrency: Annotated[int | None, _flag("n", "Episodes at once: 8 by default.")] = None,
    max_rounds: Annotated[int | None, _flag("n", "A model's replies for each task: 8 on core.")] = None,
    max_calls: Annotated[
        int | None, _flag("n", "An outside client's tool calls for each task: 32 on core.")
    ] = None,
    timeout: Annotated[float | None, _flag("seconds", "Time for each episode: 600 by default.")] = None,
    temperature: Annotated[float | None, _flag("t", "0 by default.")] = None,
    max_tokens: Annotated[int | None, _flag("n", "Tokens for each reply: 2048 by default.")] = None,
    surface: Annotated[
        str | None,
        _flag("abstracted|raw|text", "Nine tools (the default), GET and POST tools, or the paper's text."),
    ] = None,
    results: Annotated[
        str | None, _flag("compact|bundle", "By default compact on abstracted, else bundle.")
    ] = None,
    calculator: Annotated[str | None, _flag("on|off", "on by default.")] = None,
    no_calculator: Annotated[
        bool, typer.Option("--no-calculator", help="The same as --calculator off.")
    ] = False,
    prompt: Annotated[str | None, _flag("plain|plan-first", "plain by default.")] = None,
    prompt_file: Annotated[str | None, _flag("file", "A prompt of your own.")] = None,
    memory: Annotated[str | None, _flag("file", "Lessons to put in the prompt.")] = None,
    learn_memory: Annotated[
        str | None, _flag("file", "Add a lesson to this file after each failure.")
    ] = None,
    writes: Annotated[
        str | None, _flag("intercept|commit", "intercept by default. commit really writes to the EHR.")
    ] = None,
    ray: Annotated[str | None, _flag("address", "Spread the episodes over this Ray cluster.")] = None,
) -> None:
    flags = {name: value for name, value in context.params.items() if name not in ("out", "no_calculator")}
    for name, value in flags.items():
        if value == "":  # As from a shell variable that is not set. The default would score something else.
            raise InputError(f"--{name.replace('_', '-')} is empty. Give it a value, or leave it out.")
    if no_calculator and calculator:
        raise InputError("--calculator and --no-calculator cannot go together. Give one of them.")
    flags["calculator"] = "off" if no_calculator else calculator
    if only is not None:
        flags["only"] = [name.strip() for name in only.split(",") if name.strip()] or [only]
    errors = (_ablate if context.info_name == "ablate" else _run)(flags, out)
    raise typer.Exit(1 if errors else 0)


def _run(flags: dict[str, Any], out: Path | None) -> int:
    from medagent_harness.settings import Settings

    settings = Settings.of(**flags)
    if settings.agent == "interactive":
        from medagent_harness.agents.interactive import serve_interactive

        return serve_interactive(settings, out)
    from medagent_harness.progress import ConsoleProgress
    from medagent_harness.report.terminal import print_summary
    from medagent_harness.runner import run

    out = out or _new_folder(settings.agent_name)
    summary = _resumable(run(settings, out, ConsoleProgress()), out)
    print_summary(summary, out)
    return summary.errors


def _ablate(flags: dict[str, Any], out: Path | None) -> int:
    from medagent_harness.ablation.grid import run_grid
    from medagent_harness.ablation.report import print_ablation
    from medagent_harness.progress import ConsoleProgress

    out = out or _new_folder("ablation")
    ablation = _resumable(run_grid(flags, out, ConsoleProgress()), out)
    print_ablation(ablation, out)
    return ablation.errors


def _resumable(work: Coroutine[Any, Any, T], out: Path) -> T:
    from medagent_ehr.running import run

    try:
        return run(work)
    except KeyboardInterrupt:
        tell(f"Stopped. To go on from here, run the same command with --out {out}")
        raise


def _new_folder(name: str) -> Path:
    stem = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{re.sub(r'[^A-Za-z0-9.]+', '-', name)[:60]}"
    names = (Path("runs", stem + (f"-{n}" if n > 1 else "")) for n in range(1, 1000))
    return next(path for path in names if not path.exists())
