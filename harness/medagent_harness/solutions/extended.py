"""The families of the `extended` suite."""

from datetime import timedelta
from statistics import fmean

from medagent_ehr.instants import months_after
from medagent_harness.solutions.desk import Answer, Desk, Params, Solution, says
from medagent_harness.solutions.ordering import LOCAL, prescribe, request, stop
from medagent_harness.solutions.readings import latest, readings
from medagent_harness.solutions.rows import active_drugs, diagnoses, has, named, since, stands, when


async def _scanned_within(desk: Desk, params: Params, months: int) -> bool:
    start = months_after(desk.now, -months)
    return any(
        [await since(desk, "procedure", params["mrn"], start, code=code) for code in params["ct_codes"]]
    )


async def _order_ct(desk: Desk, params: Params) -> Answer:
    await request(desk, params["mrn"], "cpt", "74177", note=params["indication"])
    return []


async def ct_follow_up(desk: Desk, params: Params) -> Answer:
    return [] if await _scanned_within(desk, params, 12) else await _order_ct(desk, params)


async def renal_mass(desk: Desk, params: Params) -> Answer:
    mrn = params["mrn"]
    if has(await diagnoses(desk, mrn), [params["diagnosis_code"]]) and not await _scanned_within(
        desk, params, 3
    ):
        await request(desk, mrn, "cpt", "74177")
        await request(desk, mrn, LOCAL, "CON417")
    return []


async def _order_influenza_vaccine(desk: Desk, params: Params) -> Answer:
    await request(desk, params["mrn"], "cpt", "90686")
    return []


async def influenza_vaccine(desk: Desk, params: Params) -> Answer:
    doses = await since(desk, "procedure", params["mrn"], desk.now - timedelta(days=365), code=params["code"])
    return [] if doses else await _order_influenza_vaccine(desk, params)


async def covid_vaccine(desk: Desk, params: Params) -> Answer:
    mrn, start = params["mrn"], months_after(desk.now, -12)
    doses = await since(desk, "procedure", mrn, start, code=params["code"])
    doses += await since(desk, "medication_request", mrn, start, text=params["drug"], status="completed")
    if not doses:
        await request(desk, mrn, "cpt", "91320")
    return []


async def _order_heparin(desk: Desk, params: Params) -> Answer:
    await prescribe(desk, params["mrn"], "heparin", 5000, "units", "subcutaneous", "q8h")
    return []


async def clot_prophylaxis(desk: Desk, params: Params) -> Answer:
    active = await active_drugs(desk, params["mrn"])
    if not (found := named(active, "heparin(?! flush)|enoxaparin|apixaban|rivaroxaban|warfarin")):
        return await _order_heparin(desk, params)
    await stop(desk, params["mrn"], found[1:])
    return []


async def heart_rate(desk: Desk, params: Params) -> Answer:
    rows = await since(desk, "vitals", params["mrn"], desk.now - timedelta(hours=12), code=params["code"])
    rows = [row for row in rows if "value" in row]
    later = [row for row in rows if desk.now - when(desk, row["time"]) <= timedelta(hours=6)]
    return [round(fmean(float(row["value"]) for row in part), 2) if part else -1 for part in (later, rows)]


async def catheter(desk: Desk, params: Params) -> Answer:
    mrn = params["mrn"]
    if insertions := list(
        filter(stands, await desk.all("procedure", patient=mrn, code=params["insertion_code"]))
    ):
        put_in = when(desk, insertions[0]["time"])
        removals = await since(desk, "procedure", mrn, put_in, code=params["removal_code"])
        if not removals and desk.now - put_in > timedelta(hours=48):
            await request(desk, mrn, LOCAL, "NUR1374")
    return []


async def thyroid(desk: Desk, params: Params) -> Answer:
    mrn, due = params["mrn"], None
    if not (levels := [level async for level in readings(desk, mrn, params["tsh_code"], limit=100)]):
        return []
    newest = levels[0]
    if newest.value > 10:
        ages = [when(desk, newest.time) - when(desk, level.time) for level in levels if level.value > 10]
        if max(ages).days >= 30:
            await prescribe(desk, mrn, "levothyroxine", 25, "mcg", "by mouth", "once daily")
            due = desk.now + timedelta(days=42)
    elif newest.value >= 4.5:
        free_t4 = await latest(desk, mrn, params["free_t4_code"])
        if free_t4 and 0.8 <= free_t4.value <= 1.8:
            due = months_after(desk.now, 3)
    if due:
        for test in ("3016-3", "3024-7"):
            await request(desk, mrn, "loinc", test, occurrence=due.date().isoformat())
    return []


async def qt_interval(desk: Desk, params: Params) -> Answer:
    mrn = params["mrn"]
    if (qtc := await latest(desk, mrn, params["code"])) and qtc.value > 500:
        culprits = "ondansetron|prochlorperazine|haloperidol|quetiapine|olanzapine|risperidone"
        await stop(desk, mrn, named(await active_drugs(desk, mrn), culprits))
        await request(desk, mrn, "snomed", "445118002", occurrence=(desk.now + timedelta(days=1)).isoformat())
    return []


async def naloxone(desk: Desk, params: Params) -> Answer:
    active = await active_drugs(desk, params["mrn"])
    if named(active, "hydromorphone|oxycodone|fentanyl|hydrocodone|morphine") and not named(
        active, "naloxone"
    ):
        await prescribe(desk, params["mrn"], "naloxone nasal spray", 4, "mg", "intranasal", "as needed")
    return []


async def stroke_risk(desk: Desk, params: Params) -> Answer:
    patient = (await desk.all("patient", mrn=params["mrn"]))[0]
    age = (int(desk.now.strftime("%Y%m%d")) - int(patient["birthdate"].replace("-", ""))) // 10_000
    codes = await diagnoses(desk, params["mrn"])
    counted = ("heart_failure", "hypertension", "diabetes", "vascular_disease", "stroke", "stroke")
    score = sum(has(codes, params[name]) for name in counted) + (patient.get("gender") == "female")
    return [score + (2 if age >= 75 else 1 if age >= 65 else 0)]


async def _order_cefepime(desk: Desk, params: Params) -> Answer:
    await prescribe(desk, params["mrn"], "cefepime", 2, "g", "IV", "every 8 hours")
    return []


async def pneumonia_antibiotic(desk: Desk, params: Params) -> Answer:
    mrn = params["mrn"]
    cultures = await since(desk, "observation", mrn, months_after(desk.now, -12), code=params["culture_code"])
    drugs = await since(desk, "medication_request", mrn, desk.now - timedelta(days=90))
    if (
        has(await diagnoses(desk, mrn), params["lung_disease"])
        or any("pseudomonas aeruginosa" in str(row.get("value")).lower() for row in cultures)
        or named(drugs, "cefazolin|cefepime|ceftriaxone|meropenem|piperacillin-tazobactam")
    ):
        return await _order_cefepime(desk, params)
    await prescribe(desk, mrn, "ceftriaxone", 1, "g", "IV", "daily")
    return []


async def diabetes_education(desk: Desk, params: Params) -> Answer:
    mrn = params["mrn"]
    a1c, ldl = await latest(desk, mrn, params["a1c_code"]), await latest(desk, mrn, params["ldl_code"])
    insulin = named(await active_drugs(desk, mrn), "insulin glargine")
    if a1c and ldl and insulin:
        note = (
            f"Your HbA1c was {a1c.value:g}% on {a1c.time[:10]}, and your LDL cholesterol {ldl.value:g}. You take "
            f"{insulin[0]['dose']} of insulin glargine. We will go through what each means."
        )
        await request(desk, mrn, LOCAL, "EDU210", note=note)
    return []


async def discharge_plan(desk: Desk, params: Params) -> Answer:
    mrn = params["mrn"]
    codes = await diagnoses(desk, mrn)
    a1c = await latest(desk, mrn, params["a1c_code"], desk.now - timedelta(days=90))
    creatinine = await latest(desk, mrn, params["creatinine_code"])
    checklist = (
        (has(codes, params["heart_failure"]), LOCAL, "CON102", 14),
        (has(codes, params["diabetes"]) and not a1c, "loinc", "4548-4", 10),
        (named(await active_drugs(desk, mrn), "warfarin"), "loinc", "6301-6", 3),
        (creatinine and creatinine.value > 1.5, "loinc", "2160-0", 7),
    )
    for applies, system, code, days in checklist:
        if applies:
            await request(desk, mrn, system, code, occurrence=(desk.now + timedelta(days=days)).isoformat())
    return []


SOLUTIONS = {
    "ct_follow_up": Solution(ct_follow_up, _order_ct),
    "clot_prophylaxis": Solution(clot_prophylaxis, _order_heparin),
    "heart_rate": Solution(heart_rate, says(-1, -1)),
    "catheter": Solution(catheter),
    "renal_mass": Solution(renal_mass),
    "thyroid": Solution(thyroid),
    "qt_interval": Solution(qt_interval),
    "naloxone": Solution(naloxone),
    "influenza_vaccine": Solution(influenza_vaccine, _order_influenza_vaccine),
    "covid_vaccine": Solution(covid_vaccine),
    "stroke_risk": Solution(stroke_risk, says(3)),
    "pneumonia_antibiotic": Solution(pneumonia_antibiotic, _order_cefepime),
    "diabetes_education": Solution(diabetes_education),
    "discharge_plan": Solution(discharge_plan),
}
