"""Parts of patterns: the ways in which a note speaks of its own order, and of not carrying it out."""

import re

from medagent_ehr.orders.notes.sentences import OWN

DO = (
    r"give|given|administer(?:ed)?|dispensed?|start(?:ed)?|taken?|used?|inject(?:ed)?|infused?|perform(?:ed)?|do|"
    r"done|process(?:ed)?|fill(?:ed)?|order(?:ed)?|drawn?|collect(?:ed)?|scheduled?|book(?:ed)?|removed?|pull|"
    r"scan|vaccinate|send|sent|refer|see|proceed(?: with)?|carry out|carried out|act on|acted on|execute|follow|"
    r"release|receive|get|run|obtain|action|attend"
)
STOP = r"cancel|disregard|ignore|void|discontinue|d/c|dc|stop|hold(?: off)?|withhold|skip|omit|suspend|pause|quit"
DO_NOT = (
    r"(?!not (?:done|given|ordered|drawn|performed|taken) since)(?<!prior dose )(?<!last dose )(?<!was )(?<!will )"
    r"(?:do not|don't|dont|never|not to|not|no need to|need not|shouldn't|mustn't)(?: (?:be|actually|really|ever|yet))*"
)
DETERMINER = (
    r"(?:on|the|this|that|these|your|his|her|their|any|all|today's|tonight's|above|taking|using|giving)"
)
THE_ORDER = (
    rf"{OWN}|it|this|above|order|request|doses?|drug|medication|medicine|med|infusion|injections?|test|study|"
    r"scan|referral|consult|vaccine|vaccination|removal|patient|treatment|therapy|administration|appointment|"
    r"visit|class|shot|booster|requisition"
)
_FOR_NOW = (
    r"yet|until|till|pending|now|today|tonight|for now|for the|at this|at all|to (?:this|the) patient|anymore|"
    r"please|under any|immediately|because|due to|since|by (?:order|request|dr|the (?:team|attending))|"
    r"indefinitely|and (?!notify|call|contact|page)"
)
# What may follow a verb, if it is the whole order that the verb is about.
WHOLE = rf"(?: {DETERMINER})*(?: (?:{THE_ORDER}))*(?= *(?:$|[,:()-])| (?:{_FOR_NOW})(?![a-z]))"
CLAUSE_START = (
    r"(?:^|(?<=[,:(-])|(?<=please)|(?<=but)|(?<=and)(?<!start and)|(?<=then)|(?<=just)|(?<=\bso)|(?<=may)"
    r"|(?<=can)|(?<=should)) ?"
)
CORRECTION = re.compile(r"(?:correction|erratum|actually|scratch that|sorry)\b")
