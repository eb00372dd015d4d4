"""What several commands' flags share."""

from typing import Annotated, Any

import typer

EHR_HELP = "builtin:NAME, a FHIR server's URL, FHIR files or a store."

Source = Annotated[str, typer.Option("--ehr", metavar="<ehr>", help=EHR_HELP)]


def flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=f"<{metavar}>", help=help, show_default=False)
