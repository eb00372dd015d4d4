"""The MCP server: tools, calculator, recorder and review gate.

Private: its names may change in any release. The public Python API is `medagent_harness`.
"""

__all__: list[str] = []
