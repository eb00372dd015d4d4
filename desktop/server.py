"""The bundle's entry point. The packages lie beside it."""

from medagent_server.cli import main

main()
