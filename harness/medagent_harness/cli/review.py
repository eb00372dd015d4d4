"""`medagent review` and `medagent audit`."""

import typer

app = typer.Typer()
