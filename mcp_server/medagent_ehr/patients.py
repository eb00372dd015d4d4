"""Find the one patient whom an MRN or a resource id names."""

from medagent_ehr.errors import Refusal
from medagent_ehr.protocol import Ehr
from medagent_ehr.query import Query, escape
from medagent_ehr.resources import Resource, mrn


async def find_patient(ehr: Ehr, name: str) -> Resource | None:
    """An MRN goes before an id, and an id before any other identifier."""

    async def having(parameter: str) -> list[Resource]:
        query = Query("Patient", ((parameter, escape(name)),), internal=True)
        return (await ehr.search(query)).resources

    identified = await having("identifier")
    found = [patient for patient in identified if mrn(patient) == name] or await having("_id") or identified
    if len(found) > 1:
        ids = ", ".join(str(patient.get("id")) for patient in found)
        raise Refusal(f'{len(found)} patients share the identifier "{name}". Name one by its id: {ids}.')
    return found[0] if found else None
