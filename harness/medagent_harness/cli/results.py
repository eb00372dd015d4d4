"""`medagent grade`, `report` and `compare`."""

import typer

app = typer.Typer()
