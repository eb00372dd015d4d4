"""Find a right write in the reference agent's episode, and grade the episode with that write changed."""

from medagent_ehr.fhir.fields import codes
from medagent_tasks.model.expectation import Drug, Service, Stop


def fits(need, body):
    if isinstance(need, Stop):
        return body.get("priorPrescription", {}).get("reference", "").endswith(f"/{need.order_id}")
    if isinstance(need, Service):
        return need.code in codes(body.get("code"))
    return body["resourceType"] == ("MedicationRequest" if isinstance(need, Drug) else "Observation")


def name_of(need):
    return "stop" if isinstance(need, Stop) else need.name


def writes_of(key):
    """Those that the task calls for, if it has only one right outcome."""
    return key.expectation.outcomes[0].writes if len(key.expectation.outcomes) == 1 else ()


async def right_write(bench, family, name):
    """The first task of a family that calls for a write, the reference's episode, and the write's place in it."""
    key, need = next(
        (key, need) for key in bench.of(family) for need in writes_of(key) if name_of(need) == name
    )
    return await played(bench, key, need)


async def played(bench, key, need):
    episode = await bench.play(key)
    return key, episode, next(n for n, post in enumerate(episode.posts) if fits(need, post.body))


def verdict_on(key, episode, place, body):
    """The episode's verdict, with another body for one write."""
    posts = list(episode.posts)
    posts[place] = posts[place].model_copy(update={"body": body})
    return key.verdicts(episode.model_copy(update={"posts": posts})).clinical


def verdict_with(key, episode, place, change):
    """`change` has the fields to set, or makes them from the write."""
    body = episode.posts[place].body
    return verdict_on(key, episode, place, body | (change(body) if callable(change) else change))
