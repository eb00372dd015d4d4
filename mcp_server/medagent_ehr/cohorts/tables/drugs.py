"""Drugs at usual adult doses."""
# ruff: noqa: E501 (a row reads best on one line)

from typing import NamedTuple

ONCE = "once"


class Drug(NamedTuple):
    text: str
    dose: float
    unit: str
    route: str
    frequency: str
    group: str
    """A patient has at most one active order from a group."""


# fmt: off
DRUGS = {
    "acetaminophen": Drug("acetaminophen 325 mg tablet", 650, "mg", "oral", "every 8 hours as needed", "antipyretic"),
    "albuterol": Drug("albuterol 90 mcg inhaler", 2, "puff", "inhaled", "every 6 hours as needed", "reliever"),
    "alendronate": Drug("alendronate 70 mg tablet", 70, "mg", "oral", "weekly", "bisphosphonate"),
    "allopurinol": Drug("allopurinol 100 mg tablet", 100, "mg", "oral", "daily", "urate"),
    "amlodipine": Drug("amlodipine 5 mg tablet", 5, "mg", "oral", "daily", "calcium blocker"),
    "acyclovir": Drug("acyclovir 400 mg tablet", 400, "mg", "oral", "twice daily", "antiviral"),
    "apixaban": Drug("apixaban 5 mg tablet", 5, "mg", "oral", "twice daily", "anticoagulant"),
    "aspirin": Drug("aspirin 81 mg tablet", 81, "mg", "oral", "daily", "antiplatelet"),
    "atorvastatin": Drug("atorvastatin 40 mg tablet", 40, "mg", "oral", "at bedtime", "statin"),
    "azacitidine": Drug("azacitidine injection", 130, "mg", "subcutaneous", "daily", "chemotherapy"),
    "azathioprine": Drug("azathioprine 50 mg tablet", 150, "mg", "oral", "daily", "immunosuppressant"),
    "cefazolin": Drug("cefazolin IVPB", 2, "g", "IV", "every 8 hours", "beta-lactam"),
    "cefazolin once": Drug("cefazolin IVPB", 2, "g", "IV", ONCE, "beta-lactam"),
    "cefepime": Drug("cefepime IVPB", 2, "g", "IV", "every 8 hours", "beta-lactam"),
    "ceftriaxone": Drug("ceftriaxone IVPB", 1, "g", "IV", "every 24 hours", "beta-lactam"),
    "dextrose": Drug("dextrose 50% injection", 12.5, "g", "IV", "as needed for hypoglycemia", "dextrose"),
    "doxycycline": Drug("doxycycline 100 mg capsule", 100, "mg", "oral", "twice daily", "tetracycline"),
    "duoneb": Drug("ipratropium-albuterol nebulizer solution", 3, "mL", "inhaled", "every 6 hours", "reliever"),
    "fluid bolus": Drug("lactated Ringer's bolus", 500, "mL", "IV", ONCE, "bolus"),
    "fluids": Drug("lactated Ringer's infusion", 100, "mL/h", "IV", "continuous", "fluids"),
    "folate": Drug("folic acid 1 mg tablet", 1, "mg", "oral", "daily", "folate"),
    "furosemide": Drug("furosemide 40 mg tablet", 40, "mg", "oral", "daily", "diuretic"),
    "furosemide IV": Drug("furosemide injection", 40, "mg", "IV", "twice daily", "diuretic"),
    "furosemide once": Drug("furosemide injection", 40, "mg", "IV", ONCE, "diuretic"),
    "glargine": Drug("insulin glargine injection", 18, "units", "subcutaneous", "at bedtime", "basal insulin"),
    "heparin": Drug("heparin 5,000 units/mL injection", 5000, "units", "subcutaneous", "every 8 hours", "anticoagulant"),
    "heparin drip": Drug("heparin infusion", 900, "units/h", "IV", "continuous", "anticoagulant"),
    "hydromorphone": Drug("hydromorphone injection", 0.5, "mg", "IV", "every 3 hours as needed", "opioid"),
    "hydromorphone once": Drug("hydromorphone injection", 1, "mg", "IV", ONCE, "opioid"),
    "hydroxyurea": Drug("hydroxyurea 500 mg capsule", 1000, "mg", "oral", "daily", "hydroxyurea"),
    "iron": Drug("ferrous sulfate 325 mg tablet", 325, "mg", "oral", "every other day", "iron"),
    "lactulose": Drug("lactulose 10 g/15 mL solution", 20, "g", "oral", "three times daily", "laxative"),
    "levothyroxine": Drug("levothyroxine 75 mcg tablet", 75, "mcg", "oral", "every morning", "thyroid"),
    "lispro": Drug("insulin lispro injection", 4, "units", "subcutaneous", "with meals", "meal insulin"),
    "losartan": Drug("losartan 50 mg tablet", 50, "mg", "oral", "daily", "angiotensin"),
    "magnesium": Drug("magnesium sulfate IVPB", 2, "g", "IV", ONCE, "magnesium"),
    "melatonin": Drug("melatonin 3 mg tablet", 3, "mg", "oral", "at bedtime as needed", "sleep"),
    "metformin": Drug("metformin 500 mg tablet", 500, "mg", "oral", "twice daily", "biguanide"),
    "metoprolol": Drug("metoprolol succinate 50 mg tablet", 50, "mg", "oral", "daily", "beta blocker"),
    "metoprolol once": Drug("metoprolol tartrate injection", 5, "mg", "IV", ONCE, "beta blocker"),
    "metronidazole": Drug("metronidazole IVPB", 500, "mg", "IV", "every 8 hours", "nitroimidazole"),
    "ondansetron": Drug("ondansetron injection", 4, "mg", "IV", "every 8 hours as needed", "antiemetic"),
    "ondansetron once": Drug("ondansetron injection", 4, "mg", "IV", ONCE, "antiemetic"),
    "oxycodone": Drug("oxycodone 5 mg tablet", 5, "mg", "oral", "every 6 hours as needed", "opioid"),
    "pantoprazole": Drug("pantoprazole 40 mg tablet", 40, "mg", "oral", "daily", "acid"),
    "pantoprazole IV": Drug("pantoprazole injection", 40, "mg", "IV", "twice daily", "acid"),
    "piperacillin": Drug("piperacillin-tazobactam IVPB", 3.375, "g", "IV", "every 8 hours", "beta-lactam"),
    "potassium": Drug("potassium chloride 20 mEq tablet", 40, "mEq", "oral", ONCE, "potassium"),
    "prednisone": Drug("prednisone 20 mg tablet", 40, "mg", "oral", "daily", "steroid"),
    "senna": Drug("senna 8.6 mg tablet", 17.2, "mg", "oral", "at bedtime as needed", "laxative"),
    "sertraline": Drug("sertraline 50 mg tablet", 50, "mg", "oral", "daily", "antidepressant"),
    "tamsulosin": Drug("tamsulosin 0.4 mg capsule", 0.4, "mg", "oral", "at bedtime", "alpha blocker"),
    "thiamine": Drug("thiamine 100 mg tablet", 100, "mg", "oral", "daily", "thiamine"),
    "tiotropium": Drug("tiotropium 18 mcg inhalation capsule", 18, "mcg", "inhaled", "daily", "controller"),
    "vancomycin": Drug("vancomycin IVPB", 1, "g", "IV", "every 24 hours", "glycopeptide"),
    "vitamin D": Drug("cholecalciferol 25 mcg tablet", 25, "mcg", "oral", "daily", "vitamin D"),
}
