"""Task files, suites, and what is right for each family of tasks.

Private: its names may change in any release. The public Python API is `medagent_harness`.
"""

__all__: list[str] = []
