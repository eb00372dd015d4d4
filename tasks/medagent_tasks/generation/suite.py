"""Generate a suite, and say what the data could not supply."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil

from medagent_ehr.cohorts.dice import Dice
from medagent_ehr.errors import InputError
from medagent_ehr.protocol import Ehr
from medagent_tasks import paper
from medagent_tasks.core_suite import shuffled
from medagent_tasks.family import family_names, new_task
from medagent_tasks.generation.drafting import Draft, Drafter
from medagent_tasks.generation.mornings import piles_of
from medagent_tasks.generation.prospecting import Prospector
from medagent_tasks.generation.recipes import RECIPES
from medagent_tasks.generation.site_codes import ITEMS, Items
from medagent_tasks.generation.survey import Survey, survey
from medagent_tasks.phrases import either
from medagent_tasks.task import TaskSet, fingerprint
from medagent_tasks.task_file import load_tasks

FEWEST_CHARTS = 200
"""So many are read, or one for each task where that is more."""
SLOW_SHARE = 30
"""A slow family gets more tasks than this only once the others have run out."""


@dataclass(frozen=True)
class Yield:
    """What came of one family."""

    branches: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What could not be supplied, and why."""


@dataclass(frozen=True)
class Generated:
    tasks: TaskSet
    families: dict[str, Yield]
    charts: int
    patients: int


def chosen_families(names: Sequence[str]) -> list[str]:
    """All that can be generated, where no name is given."""
    wanted = [paper.ALIASES.get(name, name) for name in names]
    for name in wanted:
        if name not in RECIPES:
            why = (
                "cannot be generated: it needs a chart made for it, or the history of a status, which no chart keeps"
                if name in family_names()
                else "is not a family"
            )
            raise InputError(f'"{name}" {why}. Choose from {", ".join(RECIPES)}.')
    return [name for name in RECIPES if name in wanted or not wanted]


async def generate(
    ehr: Ehr, source: str, seed: int, count: int, names: Sequence[str] = tuple(RECIPES), items: Items = ITEMS
) -> Generated:
    """Up to `count` tasks in all. `source` is the `--ehr` that the suite will name."""
    needed = {item: items[item] for name in names for item in RECIPES[name].items.values()}
    site = await survey(ehr, needed, max(FEWEST_CHARTS, count), _dice(seed, "patients"))
    if not any(timeline.days for timeline in site.timelines):
        raise InputError("This EHR has no dated record of a living patient, so no task can be given a now.")
    prospectors = {name: _prospector(name, ehr, site, seed) for name in names if _can_be_set(name, site)}
    drafts = await _share_out(prospectors, count)
    families = {
        name: _yield(prospectors[name], drafts[name]) if name in drafts else Yield() for name in names
    }
    for name in names:
        families[name].notes[:0] = _uncharted(name, site)
    return Generated(_suite(drafts, source, seed), families, len(site.timelines), site.patients)


def _dice(*keys: object) -> Dice:
    return Dice(int(fingerprint(repr(keys)), 16))


def _can_be_set(name: str, site: Survey) -> bool:
    return RECIPES[name].needs([bool(site.uses[item]) for item in RECIPES[name].items.values()])


def _uncharted(name: str, site: Survey) -> list[str]:
    items = [item for item in RECIPES[name].items.values() if not site.uses[item]]
    missing = [f"{item} ({', '.join(site.items[item].codes)})" for item in items]
    return [f"no chart has {either(missing)}"] if missing else []


def _prospector(name: str, ehr: Ehr, site: Survey, seed: int) -> Prospector:
    recipe, dice = RECIPES[name], _dice(seed, name)
    piles = piles_of(site, list(recipe.items.values()), dice)
    return Prospector(recipe, Drafter(name, ehr, site, seed), piles, dice)


async def _share_out(prospectors: dict[str, Prospector], count: int) -> dict[str, list[Draft]]:
    """Evenly, and what one family cannot supply goes to those that can."""
    drafts: dict[str, list[Draft]] = {name: [] for name in prospectors}
    with_a_choice = [name for name in prospectors if RECIPES[name].branches[1:]]

    def most(name: str, if_slow: int) -> int:
        if name in with_a_choice:
            return if_slow if RECIPES[name].slow else count
        # Any morning suits these, so on thin charts they would be most of the suite.
        return max((len(drafts[other]) + 1 for other in with_a_choice if drafts[other]), default=count)

    for if_slow in (SLOW_SHARE, count):
        able = sorted(prospectors, key=lambda name: name not in with_a_choice)
        while able and (missing := count - sum(map(len, drafts.values()))) > 0:
            asked = {name: len(drafts[name]) + ceil((missing - n) / len(able)) for n, name in enumerate(able)}
            for name in able:
                drafts[name] = await prospectors[name].take(min(asked[name], most(name, if_slow)))
            able = [name for name in able if len(drafts[name]) == asked[name]]
    return drafts


def _yield(prospector: Prospector, drafts: list[Draft]) -> Yield:
    taken = Counter(draft.branch for draft in drafts)
    ran_out = [branch for branch in prospector.found if branch in prospector.given_up]
    absent = [f'"{branch}"' for branch in ran_out if not prospector.found[branch]]
    scarce = [f'"{branch}"' for branch in ran_out if taken[branch]]
    lacks = [f"{none} {either(some)} task" for none, some in (("no", absent), ("no other", scarce)) if some]
    notes = [f"{' and '.join(lacks)} in the {prospector.tries:,} mornings tried"] if lacks else []
    notes += [f"passed over {times:,} where {reason}" for reason, times in prospector.unfit.most_common(3)]
    return Yield({branch: taken[branch] for branch in prospector.found if taken[branch]}, notes)


def _suite(drafts: dict[str, list[Draft]], source: str, seed: int) -> TaskSet:
    def asks(draft: Draft) -> tuple[str, str]:
        return draft.params.model_dump_json(), draft.now.isoformat()

    # Numbered by what the agent is told, so that an id gives no branch away.
    ordered = {
        name: sorted(found, key=lambda draft: (shuffled(seed, *asks(draft)), asks(draft)))
        for name, found in drafts.items()
        if found
    }
    # The hash tells apart suites of one seed that are from other data, or of another size.
    suite = f"generated-{seed}-{fingerprint({name: list(map(asks, found)) for name, found in ordered.items()})[:6]}"
    tasks = [
        new_task(f"{suite}.{name}.{number}", name, draft.params, draft.now)
        for name, found in ordered.items()
        for number, draft in enumerate(found, 1)
    ]
    like = load_tasks("core" if ordered.keys() <= set(paper.FAMILIES) else "extended")
    return TaskSet(
        suite=suite,
        ehr=source,
        hide_future=True,
        max_rounds=like.max_rounds,
        max_calls=like.max_calls,
        tasks=tasks,
    )
