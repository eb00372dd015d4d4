"""What the families look for on a chart, the codes that it goes by, and a site's mapping file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import orjson

from medagent_ehr.errors import InputError
from medagent_ehr.resources import Resource, codes, labels
from medagent_tasks import analytes
from medagent_tasks.analytes import Analyte
from medagent_tasks.task_file import read_json

MAP_FORMAT = 1
MAX_CODES = 20


@dataclass(frozen=True)
class Item:
    sort: Literal["lab", "vital sign", "procedure", "diagnosis"]
    codes: tuple[str, ...]
    """The container's and then LOINC's. For a diagnosis, what its codes start with."""
    units: frozenset[str] = frozenset()
    """In lower case, those in which the families read a lab rightly."""

    def codes_of(self, record: Resource) -> frozenset[str]:
        """Those of the item's codes that a record is filed under."""
        filed = codes(record.get("code"))
        if self.sort == "diagnosis":
            return frozenset(start for start in self.codes if any(code.startswith(start) for code in filed))
        words = labels(record.get("code")) if self.sort == "vital sign" else []
        return frozenset(filed + words).intersection(self.codes)


def _lab(analyte: Analyte, codes: str, *same_as_its_unit: str) -> Item:
    return Item(
        "lab", tuple(codes.split()), frozenset({analyte.unit.lower(), *analyte.factors, *same_as_its_unit})
    )


Items = dict[str, Item]

ITEMS: Items = {
    "potassium": _lab(analytes.POTASSIUM, "K 2823-3 6298-4", "meq/l"),
    "magnesium": _lab(analytes.MAGNESIUM, "MG 19123-9 2601-3 21377-7"),
    "glucose": _lab(analytes.GLUCOSE, "GLU 2345-7 2339-0 14749-6 15074-8 41653-7"),
    "a1c": _lab(analytes.A1C, "A1C 4548-4 17856-6 59261-8", "% of total hgb", "%{hgb}", "percent"),
    "tsh": _lab(analytes.TSH, "TSH 3016-3 11580-8", "miu/l", "m[iu]/l", "u[iu]/ml", "\u00b5iu/ml", "mu/l"),
    "free_t4": _lab(analytes.FREE_T4, "FT4 3024-7 14920-3"),
    "respiratory_culture": Item("lab", ("RESPCX", "624-7", "32355-0")),
    "heart_rate": Item("vital sign", ("HEARTRATE", "8867-4", "Heart Rate")),
    "abdominal_ct": Item("procedure", ("IMGCT0491", "IMGIL0001")),
    "catheter_insertion": Item("procedure", ("NUR1373",)),
    "catheter_removal": Item("procedure", ("NUR1374",)),
    "influenza_vaccine": Item("procedure", ("90686",)),
    "left_kidney_cancer": Item("diagnosis", ("C64.2",)),
    "lung_disease": Item("diagnosis", ("J47", "E84")),
    "heart_failure": Item("diagnosis", ("I50",)),
    "hypertension": Item("diagnosis", ("I10", "I11", "I12")),
    "diabetes": Item("diagnosis", ("E10", "E11")),
    "stroke": Item("diagnosis", ("I63", "G45", "Z86.73")),
    "vascular_disease": Item("diagnosis", ("I21", "I25", "I70")),
}


def read_map(path: Path) -> Items:
    """`ITEMS`, with the codes that a mapping file gives in place of the usual ones."""
    if not path.is_file():
        raise InputError(f"--map {path}: there is no such file.")
    content = read_json(path)
    if not isinstance(content, dict):
        raise InputError(
            f'{path} is not a mapping file: it must be an object, such as {{"potassium": "POT"}}.'
        )
    if (found := content.pop("format", MAP_FORMAT)) != MAP_FORMAT:
        raise InputError(
            f"{path}: format: is {orjson.dumps(found).decode()}, and this release reads {MAP_FORMAT}. "
            "Set it to that, or upgrade medagent-mcp if the file is from a newer release."
        )
    items = dict(ITEMS)
    for name, given in content.items():
        if name not in ITEMS:
            raise InputError(f"{path}: {name}: is not one of {', '.join(ITEMS)}.")
        listed = given if isinstance(given, list) else [given]
        if not 0 < len(listed) <= MAX_CODES or not all(
            isinstance(code, str) and code.strip() for code in listed
        ):
            raise InputError(
                f"{path}: {name}: must be a code in quotes, or a list of up to {MAX_CODES} of them."
            )
        items[name] = replace(ITEMS[name], codes=tuple(dict.fromkeys(code.strip() for code in listed)))
    return items
