"""The episode record, its two verdicts, and statistics.

Private: its names may change in any release. The public Python API is `medagent_harness`.
"""

__all__: list[str] = []
