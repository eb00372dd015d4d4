"""`medagent tasks`."""

from pathlib import Path
from typing import Annotated

import typer

from medagent_ehr.errors import InputError, printable

app = typer.Typer(help="List, show, fetch and generate tasks.", no_args_is_help=True)

Tasks = Annotated[str | None, typer.Option("--tasks", metavar="<suite|file>", help="A suite or a task file.")]


@app.command("list")
def list_tasks(
    tasks: Tasks = None,
    only: Annotated[str | None, typer.Option(metavar="<family|id,…>", help="Only these.")] = None,
) -> None:
    """List tasks, one a line: core's by default."""
    from medagent_tasks import selection
    from medagent_tasks.task_file import load_tasks

    chosen = selection.only(load_tasks(tasks or "core"), only.split(",") if only else ()).tasks
    width = max(len(task.id) for task in chosen)
    for task in chosen:
        print(printable(f"{task.id:{width}}  {' '.join(task.instruction.split())}"))


@app.command()
def show(id: Annotated[str, typer.Argument(help="Such as core.a1c.1.")], tasks: Tasks = None) -> None:
    """Show one task as an agent gets it."""
    from medagent_tasks.task_file import SUITES, load_tasks

    source = tasks or next((suite for suite in SUITES if id.startswith(f"{suite}.")), "core")
    task = next((task for task in load_tasks(source).tasks if task.id == id), None)
    if task is None:
        raise InputError(f'{source} has no task "{id}". See `medagent tasks list --tasks {source}`.')
    print(printable(f"{task.id} ({task.family}), at {task.now}\n\nTask: {task.instruction.strip()}"))
    print(printable(f"\nContext: {task.context.strip() or 'none'}"))


@app.command()
def fetch(
    out: Annotated[Path, typer.Option(help="Where to save it.")] = Path("test_data_v2.json"),
    url: Annotated[
        str | None, typer.Option(help="A mirror to take it from. The hash is checked all the same.")
    ] = None,
) -> None:
    """Download the paper's 300 tasks, and check their hash."""
    from medagent_tasks import paper

    paper.fetch(out, url or paper.URL)
    print(f"The paper's 300 tasks are in {out}. Run them with: medagent run --tasks {out}")
