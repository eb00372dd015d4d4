"""The drugs and tests that an order can name, with look-up by code and by name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from medagent_ehr.fhir.fields import SYSTEMS
from medagent_ehr.orders import product_table
from medagent_ehr.orders.amounts import AMOUNT, Amount, amount_at
from medagent_ehr.orders.mentions import WORD, words

Kind = Literal["drug", "test"]
"""A "test" is anything that a ServiceRequest orders, so also a referral, a vaccine or a procedure."""


@dataclass(frozen=True)
class Product:
    key: str
    name: str
    kind: Kind
    synonyms: tuple[str, ...] = ()
    brands: tuple[str, ...] = ()
    codes: tuple[tuple[str, str], ...] = ()
    """Pairs of a system's URI and a code."""
    ingredients: tuple[str, ...] = ()
    """For a combination, the keys of its parts."""
    short_names: tuple[str, ...] = ()
    """Names that agree with its code but do not identify it alone, such as "potassium"."""
    forms: tuple[str, ...] = ()
    """Words that may stand in its name, though they make another product of most drugs: "extended release"."""
    other_forms: tuple[str, ...] = ()
    """Words that make it another product, as "flush" does heparin and "urine" a potassium test."""
    hazards: tuple[str, ...] = ()
    """What must never be done with it, such as "prime" for a nasal spray that holds one dose."""
    held_if_low: tuple[str, ...] = ()
    held_if_high: tuple[str, ...] = ()
    """The results for which it may be held, by the way in which they must be out of range."""
    valence: int | None = None
    """How many mEq make one mmol."""
    mg_per_mmol: float | None = None
    tablets: tuple[Amount, ...] = ()
    """The usual strengths, for a drug whose usual dose is several tablets."""
    rescue: bool = False
    """Whether it is kept for an emergency and repeated until it works, as naloxone is."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.synonyms, *self.brands)


class Mention(NamedTuple):
    """Where a text names a product."""

    product: Product
    start: int
    end: int


class Catalogue:
    def __init__(self, products: Iterable[Product]) -> None:
        self.products = tuple(products)
        self._by_key = {product.key: product for product in self.products}
        self._by_code = {
            _code_key(system, code): product for product in self.products for system, code in product.codes
        }

    def __iter__(self) -> Iterator[Product]:
        return iter(self.products)

    def __getitem__(self, key: str) -> Product:
        return self._by_key[key]

    def by_code(self, system: str | None, code: str) -> Product | None:
        """Without a system, the code is found if only one product has it."""
        if system:
            return self._by_code.get(_code_key(system, code))
        found = {product for key, product in self._by_code.items() if key == _code_key(key[0], code)}
        return found.pop() if len(found) == 1 else None

    def by_name(self, text: str, kind: Kind | None = None) -> Product | None:
        """The product with the longest name that the text has as whole words."""
        found = self.mentions(text, kind)
        return max(found, key=lambda each: each.end - each.start).product if found else None

    def mentions(self, text: str, kind: Kind | None = None) -> list[Mention]:
        """Each product that a text names, from left to right. Of names that start alike, the longest counts."""
        tokens = list(WORD.finditer(text))
        spelled = ["".join(words(token[0])) for token in tokens]
        found, at = [], 0
        while at < len(tokens):
            length = 1
            for name, product in self._by_first_word.get(spelled[at], ()):
                if kind in (None, product.kind) and spelled[at : at + len(name)] == name:
                    length = len(name)
                    found.append(Mention(product, tokens[at].start(), tokens[at + length - 1].end()))
                    break
            at += length
        return found

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[list[str], Product]]]:
        names = [(words(name), product) for product in self.products for name in product.names]
        index: dict[str, list[tuple[list[str], Product]]] = {}
        for name, product in sorted(names, key=lambda pair: -len(pair[0])):
            if name:
                index.setdefault(name[0], []).append((name, product))
        return index


def _code_key(system: str, code: str) -> tuple[str, str]:
    """One spelling for each code. An NDC is also written with eleven digits, with or without hyphens."""
    system, code = SYSTEMS.get(system.lower(), system), code.strip().upper()
    if system == SYSTEMS["ndc"] and (parts := re.fullmatch(r"(\d{4,5})-(\d{3,4})-(\d\d?)", code)):
        code = parts[1].zfill(5) + parts[2].zfill(4) + parts[3].zfill(2)
    return system, code


def same_code(one: tuple[str, str], other: tuple[str, str]) -> bool:
    """Whether two pairs of system and code are spellings of one code."""
    return one[0] == other[0] and _code_key(*one) == _code_key(*other)


def _built_in(kind: Kind, row: product_table.Row) -> Product:
    def listed(text: str) -> tuple[str, ...]:
        return tuple(filter(None, text.split(", ")))

    name, *synonyms = listed(row.names)
    pairs = (code.split("|") for code in row.codes.split())
    return Product(
        key=name,
        name=name,
        kind=kind,
        synonyms=tuple(synonyms),
        brands=listed(row.brands),
        codes=tuple((product_table.SYSTEM_URIS[system], code) for system, code in pairs),
        ingredients=listed(row.ingredients),
        short_names=listed(row.short_names),
        forms=listed(row.forms),
        other_forms=listed(row.other_forms),
        hazards=listed(row.hazards),
        held_if_low=listed(row.held_if_low),
        held_if_high=listed(row.held_if_high),
        valence=row.valence,
        mg_per_mmol=row.mg_per_mmol,
        tablets=tuple(map(amount_at, AMOUNT.finditer(row.tablets.lower()))),
        rescue=row.rescue,
    )


CATALOGUE = Catalogue(
    [
        *(_built_in("drug", row) for row in product_table.DRUGS),
        *(_built_in("test", row) for row in product_table.TESTS),
    ]
)
