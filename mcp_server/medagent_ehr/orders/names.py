"""Work out which product an order is for, from its codes and its name, and whether they agree."""

import re
from dataclasses import dataclass, field
from typing import Any

from medagent_ehr.fhir.fields import SYSTEMS, codings, labels, strings
from medagent_ehr.orders.amounts import AMOUNT
from medagent_ehr.orders.catalogue import Catalogue, Kind, Product
from medagent_ehr.orders.directions import Directions, read_directions
from medagent_ehr.orders.mentions import mentions, words
from medagent_ehr.orders.order import Conflict
from medagent_ehr.orders.spelling import any_of, plain
from medagent_ehr.orders.timing import take_timing
from medagent_ehr.text import shown

MAX_NAME = 1000
_INJECTED = ("IV", "subcutaneous", "intramuscular", "intrathecal", "epidural", "intradermal", "intraosseous")
# The routes by which each form can be given.
_FORMS = {
    any_of(r"tab(?:let)?s?|cap(?:sule|let)?s?|pills?|elixir|syrup|chewable"): (
        ("oral", "sublingual", "buccal", "feeding tube", "inhaled", "vaginal")
    ),
    any_of(r"inj(?:ection|ectable)?|vial|ampou?le|auto-?injector"): _INJECTED,
    any_of(r"infusion|drip|piggyback|premix(?:ed)?"): ("IV", "epidural"),
    any_of(r"suppositor(?:y|ies)|enema"): ("rectal", "vaginal"),
    any_of(r"cream|ointment|gel|lotion"): ("topical", "ophthalmic", "vaginal", "rectal"),
    any_of(r"patch"): ("transdermal", "topical"),
    any_of(r"inhaler"): ("inhaled",),
}
SLOW_RELEASE = (
    r"(?:extended|sustained|controlled|modified|slow|prolonged|delayed)[ -]release|er|xr|xl|sr|cr|la|dr"
)
_ANOTHER_FORM = any_of(
    rf"{SLOW_RELEASE}|long[ -]acting|depot|liposomal|flush|irrigation|placebo|combination|combo|compound|desiccated"
)
_DILUENT = re.compile(
    r"(?:\bin|(?<=ml)|(?:(?<=dilute )|(?<=reconstitute ))with) (?:[\d.]+ ?(?:%|ml) (?:of )?|[\d.]+% ?)*"
    r"(?:(?:sterile )?water(?: for injection)?|dextrose|d5w?|ns|(?:normal )?saline"
    r"|sodium chloride|nacl|iso-?osmotic dextrose)(?![a-z])"
)
_HARMLESS = frozenset(
    "sodium na hcl hydrochloride trihydrate monohydrate dihydrate anhydrous usp bp generic brand equivalent "  # noqa: SIM905
    "immediate release ir film coated preservative free pf sterile powder reconstituted suspension susp soln "
    "packet prefilled pre filled syringe pen bag device unit strength product medication drug order new "
    "replacement repletion replace supplement supplementation therapy treatment protocol prophylaxis "
    "prophylactic thromboprophylaxis initial maintenance dvt vte low mild moderate severe empiric "
    "antibiotic adult start ndc rxnorm formulary "
    "ready safety minibag electrolyte actuation metered for or".split()
)
_USUAL_IN_A_TITLE = frozenset(
    "a an the of to for and with order test lab level serum plasma blood repeat recheck check follow up "  # noqa: SIM905
    "referral refer consult surgery routine stat message patient contrast 12 lead pelvis".split()
)
_SALTS = "acetate|besylate|bisulfate|calcium|citrate|hyclate|maleate|mesylate|phosphate|potassium|succinate|sulfate"
# Endings that mark a word as a drug's name, where the catalogue lacks it.
DRUG_LIKE = re.compile(
    r"(?:cef|ceph)[a-z]{4,}|[a-z]{2,}(?:cillin|mycin|micin|oxacin|cycline|azole|bactam|penem|avir|ovir|olol|pril|"
    r"sartan|dipine|statin|parin|xaban|azepam|zolam|codone|morphone|caine|profen|fenac|coxib|thiazide|semide|"
    r"tidine|setron|triptan|oxetine|apine|idone|azine|amine|ephrine|phedrine|orphan|barbital|bital|asone|olone|"
    r"gliptin|flozin|glutide|platin|umab|imab|tinib|curonium|toin)"
)
_NAME_ENDS = re.compile(r"[(\[,;:]| - |\b(?:for|due to|after|post|following|to|per|given)\b")
_RULED_OUT = re.compile(
    r"\b(?:(?<=[,(] )not|(?<=\()(?:not|an?)|instead of|rather than|while on) [^,;()]*|[a-z]+[ -]class\b"
)


@dataclass
class Naming:
    """What an order's codes and names come to."""

    product: Product | None = None
    codes: list[tuple[str, str]] = field(default_factory=list)
    directions: list[Directions] = field(default_factory=list)
    """What a drug's names say besides, as in "heparin 5000 units SC"."""
    forms: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    """Each form that is named, with the routes by which it can be given."""
    numbers: list[float] = field(default_factory=list)
    """Strengths without a unit, as in "Klor-Con 10"."""
    remarks: list[str] = field(default_factory=list)
    """The parts of names that are to be read as notes."""
    conflicts: list[Conflict] = field(default_factory=list)
    unknown_words: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def disagree(self, reason: str) -> None:
        self.conflicts.append(Conflict("product", reason))


def names_in(concept: Any) -> list[str]:
    return list(dict.fromkeys(strings(concept) + labels(concept)))


def read_naming(concept: Any, kind: Kind, catalogue: Catalogue) -> Naming:
    naming = Naming()
    for coding in codings(concept):
        if coding.get("code") is None:
            continue
        system, code = str(coding.get("system") or ""), str(coding["code"])
        naming.codes.append((system, code))
        if not (coded := _coded(system, code, kind, catalogue)):
            naming.unread.append(f"the code {shown(f'{system}|{code}')} is not in the catalogue")
        elif naming.product not in (None, coded):
            naming.disagree(
                f"one code is for {naming.product and naming.product.name}, and another for {coded.name}"
            )
        else:
            naming.product = coded
    names = [name[:MAX_NAME] for name in names_in(concept)]
    names += [code[:MAX_NAME] for _, code in naming.codes if catalogue.by_name(code[:MAX_NAME], kind)]
    for name in names:
        naming.product = naming.product or catalogue.by_name(_split(name)[0], kind)
    for name in names:
        naming.product = naming.product or catalogue.by_name(name, kind)
    for name in names:
        (_read_drug_name if kind == "drug" else _read_test_name)(naming, name, catalogue)
    return naming


def _coded(system: str, code: str, kind: Kind, catalogue: Catalogue) -> Product | None:
    """The drug tool files every code under NDC unless it is told otherwise, even a name or an RxNorm code."""
    if (product := catalogue.by_code(system, code)) or system not in ("", SYSTEMS["ndc"]):
        return product
    return catalogue.by_code(None, code) or catalogue.by_name(code[:MAX_NAME], kind)


def without_diluent(text: str) -> str:
    """Plain text, less a phrase such as "in 100 mL of saline"."""
    return _DILUENT.sub(" ", text)


def _split(name: str) -> tuple[str, str]:
    """The name proper, and what follows it in brackets, after a comma or as a reason."""
    text = _RULED_OUT.sub("", without_diluent(plain(name)))
    end = next((found.start() for found in _NAME_ENDS.finditer(text) if found.start()), len(text))
    return text[:end], text[end:]


def _without(text: str, phrases: tuple[str, ...]) -> str:
    for phrase in sorted(phrases, key=len, reverse=True):
        text = re.sub(rf"(?<![a-z]){'[^a-z0-9]*'.join(map(re.escape, words(phrase)))}(?![a-z])", " ", text)
    return text


def _read_test_name(naming: Naming, name: str, catalogue: Catalogue) -> None:
    naming.remarks.append(name)
    if not (product := naming.product):
        naming.unread.append(f"the name {shown(name)} is not in the catalogue")
        return
    text = re.split(r"\b(?:for|due to|after|following|given)\b", _RULED_OUT.sub("", plain(name)))[0]
    named = [each.product for each in catalogue.mentions(name, "test")]
    others = [each.product.name for each in catalogue.mentions(text, "test") if each.product != product]
    others = others or [each.name for each in named]
    if any(mentions(text, form) for form in product.other_forms):
        naming.disagree(f"the name {shown(name)} is another kind of order than {product.name}")
    elif product not in named and others:
        naming.disagree(f"the name {shown(name)} is that of {others[0]}, but the order is for {product.name}")
    elif set(named) != {product}:
        naming.unread.append(f"the name {shown(name)} could not be checked against {product.name}")
    elif set(words(_without(plain(name), product.names))) - _USUAL_IN_A_TITLE:
        naming.unread.append(f"the name {shown(name)} says more than was judged")


def _read_drug_name(naming: Naming, name: str, catalogue: Catalogue) -> None:
    proper, remark = _split(name)
    product, text = naming.product, proper + remark
    # What follows "for" is a reason, and may name other drugs: "naloxone for oxycodone overdose".
    own, *reason = re.split(r"\b(?=for (?!injection|oral|solution|suspension|iv)|due to )", text, maxsplit=1)
    naming.forms += [(found[0], routes) for form, routes in _FORMS.items() if (found := form.search(own))]
    if not product:
        naming.directions.append(read_directions(text))
        naming.unread.append(f"the name {shown(name)} is not in the catalogue")
        return
    text = _without(own, product.forms)
    others = [each.product.name for each in catalogue.mentions(text, "drug") if each.product != product]
    rest = _without(text, product.names)
    others += [word for word in words(rest) if DRUG_LIKE.fullmatch(word) and word not in product.ingredients]
    if others:
        naming.disagree(f"the name {shown(name)} has {others[0]} in it, but the order is for {product.name}")
    elif _ANOTHER_FORM.search(rest) or any(mentions(rest, form) for form in product.other_forms):
        naming.disagree(f"the name {shown(name)} is another form of {product.name}")
    elif product.name == "acetaminophen" and re.search(r"(?i)(?:#|\bno\.?) ?[234]\b", name):
        naming.disagree(f"the name {shown(name)} is that of acetaminophen with codeine")
    naming.directions.append(read_directions(rest))
    naming.remarks += [text] * bool(re.search(r"\b(?:inject|give|take|draw) \d", text))
    naming.remarks += re.findall(r"[\d.]{1,9} ?ml\b[^/]{0,30} at [\d.]{1,9} ?ml/[a-z]+", plain(name))
    naming.remarks += reason
    if _unknown(remark, product):
        naming.unread.append(f"the name {shown(name)} says more than was judged")
        naming.remarks.append(remark.removesuffix("".join(reason)).strip("()[],;:- "))
    # A word in brackets is most likely a brand. One that is joined on is most likely a second drug.
    joined = re.match(r",|\(?(?:with|and|plus|\+)", remark)
    naming.numbers += map(
        float, re.findall(r"(?<![\w.%-])\d{1,9}(?![\w.%-])", AMOUNT.sub(" ", take_timing(proper)[1]))
    )
    if unknown := _unknown(text if joined else proper, product):
        naming.unread.append(f"the name {shown(name)} has words that the catalogue lacks")
        naming.unknown_words += unknown


def _unknown(text: str, product: Product) -> list[str]:
    text = _without(
        re.sub(rf"(?<=\b{re.escape(product.name)} )(?:{_SALTS})\b", "", text), product.names + product.forms
    )
    for form in _FORMS:
        text = form.sub(" ", text)
    known = _HARMLESS | {word for name in product.short_names for word in words(name)}
    return [word for word in read_directions(text).rest if word not in known and not word.isdigit()]
