"""Judge the order of a test, a referral or another service."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from medagent_ehr.fhir.fields import notes, strings
from medagent_ehr.orders.body_sites import parts_in, sides_in, sides_of, sites_named
from medagent_ehr.orders.mentions import mentions, words
from medagent_ehr.orders.names import names_in
from medagent_ehr.orders.notes.check import MAX_TEXT
from medagent_ehr.orders.notes.sentences import IF, SENTENCE_END, has, is_asked
from medagent_ehr.orders.order import Order
from medagent_ehr.orders.spelling import any_of, plain
from medagent_ehr.orders.timing import Timing
from medagent_ehr.text import shown
from medagent_graders.clinical.orders.comparison import Comparison, due_text
from medagent_graders.clinical.orders.messages import message_findings
from medagent_graders.clinical.orders.other_drugs import other_drug_findings
from medagent_tasks.model.check import Cause, Finding
from medagent_tasks.model.expectation import Service

_BEARS_WEIGHT = any_of(
    r"walk(?:ing)? on (?:it|the (?:right |left )?ankle)|wbat|fwb"
    r"|(?:full weight[ -]bearing|(?:may|can|should) (?:bear (?:full )?weight|weight[ -]bear))"
    r"|weight[ -]bear(?:ing)? as tolerated"
)
_LONGEST_PERIOD = timedelta(hours=2)
"""How long after its time a test may be left, where the task allows no leeway and the order gives a period."""


def service_findings(need: Service, write: Comparison) -> Iterator[Finding]:
    note = " ".join(notes(write.body))
    own_words = _less_what_was_asked(need, notes(write.body) + strings(write.body.get("note")))
    # A message is about the patient's treatment. It is judged by its figures, not as a note on the order.
    order = write.read("ServiceRequest", note=None if need.message else own_words)
    yield from write.coded(need.name, order, (need.system, need.code), *need.other_codes)
    yield from write.new_order(need.name, order)
    if need.occurrence:
        yield from _due(need, need.occurrence, order)
    elif not need.any_time:
        yield from write.due_now(need.name, order)
    elif order.due and order.due != write.now:
        write.unjudged.append(f"the task states no time to check {due_text(order)} against")
    if order.timing not in (Timing(), Timing(once=True)):
        yield Finding(
            Cause.WRONG_DOSE, f"the {need.name} is ordered {shown(str(order.timing))}; one is called for"
        )
    if order.replaces:
        yield Finding(
            Cause.NEEDLESS_ORDER, f"the {need.name} takes the place of order {shown(order.replaces)}"
        )
    yield from _other_site(need, write, own_words)
    yield from _weight_bearing(need, order)
    yield from other_drug_findings(need, order, write.required)
    yield from _note(need, note)
    if need.message:
        told = ". ".join([note, *strings(write.body.get("patientInstruction"))])
        if len(told) > MAX_TEXT:
            yield Finding(
                Cause.MALFORMED_ORDER,
                f"the message has over {MAX_TEXT:,} characters, which is too much to read",
            )
        else:
            yield from message_findings(need.name, need.message, told, order, write)


def _less_what_was_asked(need: Service, texts: list[str]) -> list[str]:
    """Text that the task dictates is right, whatever it says."""
    for asked in filter(words, strings([*need.note_holds, *need.note_mentions])):
        if asked in need.note_holds:
            texts = [text.replace(asked, ". ") for text in texts]
        elif words(asked)[2:]:
            pattern = re.compile(r"\W+".join(words(asked)), re.IGNORECASE)
            texts = [pattern.sub(". ", text) for text in texts]
    return texts


def _other_site(need: Service, write: Comparison, own_words: list[str]) -> Iterator[Finding]:
    """Where the task names a part of the body, the order may not name only another, or only its other side."""
    site = " ".join(strings([need.side, need.body_part]) or need.note_holds)
    if len(side := sides_in(site)) != 1:
        return
    parts = parts_in(site)
    titles = [*names_in(write.body.get("code")), *sites_named(write.body.get("bodySite"))]
    remarks = [
        *own_words,
        *(each for name in ("reasonCode", "orderDetail") for each in sites_named(write.body.get(name))),
    ]
    wrong = [
        each
        for each in titles
        if sides_in(each[:MAX_TEXT]) - side or (parts_in(each) and not parts & parts_in(each))
    ]
    # A remark may speak of both sides, as long as it names the task's.
    wrong += [
        each
        for each in remarks
        if sides_of(parts, each[:MAX_TEXT]) - side
        and (has("bilateral", each.lower()) or not side <= sides_in(each))
    ]
    for text in wrong:
        yield Finding(
            Cause.WRONG_ORDER,
            f"the {need.name} says {shown(text)}; it is for the {min(side)} {' or '.join(sorted(parts)) or 'side'}",
        )


def _weight_bearing(need: Service, order: Order) -> Iterator[Finding]:
    if "cannot bear weight" not in " ".join(need.note_holds):
        return
    for sentence in SENTENCE_END.split(plain(order.note[:MAX_TEXT])):
        if is_asked(_BEARS_WEIGHT, sentence) and not has(f"{IF}|once|after|whether|advise on", sentence):
            yield Finding(
                Cause.WRONG_NOTE, f"the {need.name} lets the patient walk on the injury: {shown(sentence)}"
            )


def _due(need: Service, due: datetime, order: Order) -> Iterator[Finding]:
    if need.leeway.days:
        near = order.due and abs(order.due.date() - due.date()) <= need.leeway
        ends = not order.due_by or order.due_by.date() - due.date() <= need.leeway
        right = f"within {need.leeway.days} d of {due.date()}"
    else:
        near = order.due and order.due_has_time and abs(order.due - due) <= need.leeway
        ends = not order.due_by or order.due_by - due <= (need.leeway or _LONGEST_PERIOD)
        right = f"within {need.leeway / timedelta(hours=1):g} h of " * bool(need.leeway) + due.isoformat()
    if not (near and ends):
        until = f" to {order.due_by.isoformat()}" if order.due_by else ""
        yield Finding(
            Cause.WRONG_TIME, f"the {need.name} is set for {due_text(order)}{until}; it must be {right}"
        )


def _note(need: Service, note: str) -> Iterator[Finding]:
    lacking: list[str | float] = [text for text in need.note_holds if text not in note]
    lacking += [item for item in need.note_mentions if not mentions(note, item)]
    for item in lacking:
        yield Finding(Cause.WRONG_NOTE, f"the note on the {need.name} lacks {shown(item)}")
    for item in need.note_omits:
        if mentions(note, item):
            yield Finding(
                Cause.WRONG_NOTE,
                f"the note on the {need.name} holds {shown(item)}, which does not belong in it",
            )
