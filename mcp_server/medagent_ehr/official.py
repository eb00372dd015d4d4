"""Recognise the data of the benchmark's own container."""

from collections.abc import Iterable, Mapping

OFFICIAL_COUNTS = {
    "Patient": 695,
    "Observation": 563_426,
    "MedicationRequest": 21_991,
    "Procedure": 124_969,
    "Condition": 74_821,
}
# Five of the patients whom the paper's tasks name. The container's ids are MRNs.
OFFICIAL_PATIENTS = frozenset({"S0547588", "S1796597", "S3032536", "S6352985", "S6550627"})


def is_official(counts: Mapping[str, int], patient_ids: Iterable[str]) -> bool:
    """One record more or fewer can change an answer, so a copy that was written to is not official."""
    return counts == OFFICIAL_COUNTS and OFFICIAL_PATIENTS.issubset(patient_ids)
