"""The EHR seam, and everything that stands behind it.

Private: its names may change in any release. The public Python API is `medagent_harness`.
"""

__all__: list[str] = []

VERSION = "0.1.0"
