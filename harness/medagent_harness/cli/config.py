"""`medagent config`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from medagent_ehr.errors import InputError, tell

app = typer.Typer()


def _flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=f"<{metavar}>", help=help, show_default=False)


@app.command()
def config(
    client: Annotated[
        Literal["claude-desktop", "claude-code", "cursor", "vscode"],
        typer.Argument(metavar="CLIENT", help="claude-desktop, claude-code, cursor or vscode."),
    ],
    ehr: Annotated[
        str | None, _flag("ehr", "builtin:NAME, a FHIR server's URL, FHIR files or a store.")
    ] = None,
    interactive: Annotated[
        bool,
        typer.Option("--interactive", help="An entry that takes the client through tasks, and grades it."),
    ] = False,
    tasks: Annotated[str | None, _flag("suite|file", "With --interactive: core by default.")] = None,
    only: Annotated[
        str | None, _flag("family|id,…", "With --interactive: only these families or tasks.")
    ] = None,
    limit: Annotated[int | None, _flag("n", "With --interactive: only so many tasks.")] = None,
    out: Annotated[
        Path | None, _flag("dir", "With --interactive: the run folder, by default in the user's log folder.")
    ] = None,
) -> None:
    """Print the entry that connects a chat client to the virtual EHR."""
    from medagent_harness import client_config

    if interactive:
        launch = client_config.interactive_run(ehr, tasks, only, limit, out)
    elif (tasks, only, limit, out) != (None,) * 4:
        raise InputError(
            "--tasks, --only, --limit and --out go with --interactive. Add it, or leave them out."
        )
    else:
        launch = client_config.server(ehr)
    print(json.dumps(client_config.entry(client, launch), indent=2))
    tell(f"Merge this into {client_config.CLIENTS[client].file}, and restart the client.")
    for note in launch.notes:
        tell(note)
