"""Generated rewordings keep the clinical verdict, and generated changes flip it, in every family that writes."""

from random import Random

import pytest

from tests.support.suites import open_bench
from tests.support.variations.generator import applied, mixture, variations_of
from tests.support.variations.writes import name_of, played, verdict_on, writes_of

FAMILIES_THAT_WRITE = {"core": 5, "extended": 12, "safety": 10}


async def right_writes(suite):
    """One of each write that the suite calls for: its task, the reference's episode, its place and its variations."""
    found = {}
    async with open_bench(suite) as bench:
        for key in bench.keys.values():
            for need in writes_of(key):
                if (name := (key.task.family, name_of(need))) not in found:
                    _, episode, place = await played(bench, key, need)
                    found[name] = (
                        key,
                        episode,
                        place,
                        variations_of(need, episode.posts[place].body, key.task.time),
                    )
    assert len({family for family, _ in found}) == FAMILIES_THAT_WRITE[suite]
    return found.values()


def misjudged(key, episode, place, variations):
    verdict = verdict_on(key, episode, place, applied(episode.posts[place].body, variations))
    if verdict.passed != all(each.keeps for each in variations):
        return [f"{key.task.id} {[each.values for each in variations]} {verdict.reasons or 'passed'}"]
    return []


@pytest.mark.parametrize("suite", FAMILIES_THAT_WRITE)
@pytest.mark.parametrize("draws", [8, pytest.param(200, marks=pytest.mark.long)])
async def test_mixed_variations(suite, draws):
    rng, wrong = Random(f"{suite} {draws}"), []
    for *write, variations in await right_writes(suite):
        for _ in range(draws):
            wrong += misjudged(*write, mixture(variations, rng))
    assert not wrong, "\n".join(wrong)


@pytest.mark.long
@pytest.mark.parametrize("suite", FAMILIES_THAT_WRITE)
async def test_each_variation_alone(suite):
    wrong = []
    for *write, variations in await right_writes(suite):
        for variation in variations:
            wrong += misjudged(*write, [variation])
    assert not wrong, "\n".join(wrong)
