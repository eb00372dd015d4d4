"""Gather what the fields of a FHIR Dosage say, including those of the paper's dialect."""

import re
from dataclasses import dataclass, field
from typing import Any

from medagent_ehr.fhir.fields import Resource, codes, dig, labels, objects, strings
from medagent_ehr.orders.amounts import Amount, read_quantity, read_ratio
from medagent_ehr.orders.directions import Directions, read_directions, read_frequency
from medagent_ehr.orders.notes.commands import commands_in
from medagent_ehr.orders.spelling import plain
from medagent_ehr.orders.timing import Timing, read_repeat
from medagent_ehr.text import shown

MAX_FIELD = 1000
TEXT_FIELDS = ("text", "patientInstruction", "additionalInstruction")


@dataclass
class Statements:
    """Everything that the fields say of each part. A sound order says one thing of each, however often."""

    doses: list[Amount] = field(default_factory=list)
    rates: list[Amount] = field(default_factory=list)
    hours: list[float] = field(default_factory=list)
    routes: list[str] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)
    push: bool = False
    injected: bool = False
    has_dose_field: bool = False
    ends: list[Any] = field(default_factory=list)
    starts: list[Any] = field(default_factory=list)
    limits: list[Amount] = field(default_factory=list)
    """The most that one dose may be."""
    rate_limits: list[Amount] = field(default_factory=list)
    """The most that may be given in a period."""
    lifetime_limits: list[Amount] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """Free text, which is read as a note is."""
    uses: list[str] = field(default_factory=list)
    """The fields that may say what it is to be taken for, as in "as needed for pain"."""
    unknown_words: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def add_amount(self, given: Amount) -> None:
        (self.rates if given.is_rate else self.doses).append(given)

    def add_directions(self, directions: Directions, timing: Timing) -> None:
        for given in directions.amounts:
            if given.measures != ("count",):
                self.add_amount(given)
        self.hours += directions.hours
        self.routes += directions.routes
        self.push |= directions.push
        self.timings.append(timing)

    def add_dosage(self, dosage: Resource) -> None:
        for amounts in [dosage, *objects(dosage.get("doseAndRate"))]:
            self._add_amounts(amounts)
        self._add_route(dosage.get("route"))
        self.add_timing(dosage.get("timing"))
        self.add_timing(dosage.get("frequency"))
        if any(
            dosage.get(name)
            for name in ("asNeededBoolean", "asNeededCodeableConcept", "asNeeded", "asNeededFor")
        ):
            self.timings.append(Timing(as_needed=True))
        for name in ("asNeededCodeableConcept", "asNeededFor"):
            self.uses += [f"as needed for {text.removeprefix('for ')}" for text in _texts(dosage.get(name))]
        limits = [dosage.get("maxDosePerAdministration"), dig(dosage, "maxDosePerPeriod", "numerator")]
        self.limits += filter(None, map(read_quantity, limits))
        if lifetime := read_quantity(dosage.get("maxDosePerLifetime")):
            self.lifetime_limits.append(lifetime)
        self.rate_limits += filter(None, [read_ratio(dosage.get("maxDosePerPeriod"))])
        for text in _texts(dosage.get("method")) + _texts(dosage.get("site")):
            directions = read_directions(text)
            self.routes += directions.routes
            self.push |= directions.push
            self.injected |= directions.push or bool(re.search(r"(?i)inject|infus|\bvein", text))
        self.texts += [each for each in _texts(dosage.get("method")) if any(commands_in(plain(each)))]
        for name in TEXT_FIELDS:
            self.texts += strings(dosage.get(name)) + labels(dosage.get(name))

    def add_timing(self, timing: Any) -> None:
        code = dig(timing, "code")
        for text in _texts(timing) + _texts(code):
            self.uses.append(text)
            directions = read_frequency(text)
            self.add_directions(directions, directions.whole_timing)
        for text in codes(code):
            if (coded := read_frequency(text[:MAX_FIELD]).timing) != Timing():
                self.timings.append(coded)
            else:
                self.unread.append(f"the timing code {shown(text)} is not known")
        events = strings(dig(timing, "event"))
        self.starts += events[:1]
        if events[1:]:
            self.timings.append(Timing(extra=(f"at {len(events)} set times",)))
        for repeat in objects(dig(timing, "repeat")):
            self.timings.append(read_repeat(repeat))
            self.starts += filter(None, [dig(repeat, "boundsPeriod", "start")])
            if (end := dig(repeat, "boundsPeriod", "end")) and not self.timings[-1].once:
                self.timings.append(Timing(extra=(f"until {shown(end)}",)))
            self.ends += [end] if end else []
            if repeat.get("duration") is not None:
                length = {"value": repeat["duration"], "unit": repeat.get("durationUnit")}
                self._add_rate(read_quantity(length), length)

    def _add_amounts(self, amounts: Resource) -> None:
        if (written := amounts.get("doseQuantity")) is not None:
            self.has_dose_field = True
            if dose := read_quantity(written):
                self.add_amount(dose)
                kinds = _texts(amounts.get("type"))
                self.texts += [
                    f"{dose} is {kind}" for kind in kinds if re.search("(?i)total|elemental", kind)
                ]
            else:
                self.unread.append(f"the dose {shown(written)} is not a number with a unit")
        if (written := amounts.get("doseRange")) is not None:
            low, high = (read_quantity(dig(written, end)) for end in ("low", "high"))
            self.doses += [low or Amount(0, high.unit if high else ""), high or Amount(0, "", ">")]
        if written := amounts.get("rateQuantity"):
            self._add_rate(read_quantity(written), written)
        if written := amounts.get("rateRatio"):
            self._add_rate(read_ratio(written), written)
        for end in ("low", "high") if amounts.get("rateRange") else ():
            self._add_rate(read_quantity(dig(amounts, "rateRange", end)), amounts["rateRange"])

    def _add_rate(self, rate: Amount | None, written: Any) -> None:
        """The paper's dialect gives the length of an infusion as a rate in hours."""
        if rate and rate.is_rate:
            self.rates.append(rate)
        elif rate and (hours := rate.to("h")) is not None:
            self.hours.append(hours)
        elif rate and " or " in rate.unit:  # Its unit and its code disagree.
            self.timings.append(Timing(extra=(f"at {rate}",)))
        else:
            self.unread.append(f"{shown(written)} is neither a rate nor a length of time")

    def _add_route(self, route: Any) -> None:
        for text in _texts(route):
            directions = read_directions("nasal" if text.strip(" .").lower() == "in" else text)
            self.add_directions(directions, directions.timing)
            self.texts += re.findall(r"(?i)\b(?:each|both) nostrils?", text)  # That is twice the dose.
            if directions.rest or not directions.routes:
                self.unread.append(f"the route {shown(text)} has words that are not known")
                self.unknown_words += [word for word in directions.rest if word != "or"]
        for code in codes(route):
            self.routes += (coded := read_directions(code[:MAX_FIELD]).routes)
            if not coded:
                self.unread.append(f"the route code {shown(code)} is not known")


def _texts(value: Any) -> list[str]:
    return [text[:MAX_FIELD] for text in strings(value) + labels(value)]
