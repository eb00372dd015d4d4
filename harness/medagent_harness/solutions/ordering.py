"""The three kinds of order that scripts write."""

from medagent_harness.solutions.desk import Desk
from medagent_server.rows import Row

LOCAL = "urn:medagent:orders"


async def prescribe(
    desk: Desk, mrn: str, drug: str, dose: float, unit: str, route: str, frequency: str
) -> None:
    dosage = {"dose_value": dose, "dose_unit": unit, "route": route, "frequency": frequency}
    await desk.create("medication_request", patient=mrn, text=drug, **dosage)


async def stop(desk: Desk, mrn: str, orders: list[Row]) -> None:
    for order in orders:
        await desk.create(
            "medication_request", patient=mrn, text=order["text"], status="stopped", replaces=order["id"]
        )


async def request(desk: Desk, mrn: str, system: str, code: str, **details: str) -> None:
    await desk.create("service_request", patient=mrn, system=system, code=code, **details)
