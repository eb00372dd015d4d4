"""`medagent config`."""

import typer

app = typer.Typer()
