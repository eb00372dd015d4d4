"""Play one episode, and tell the agent's failures from everyone else's."""

import asyncio

from medagent_ehr.errors import InputError, causes
from medagent_graders.episode import Episode
from medagent_harness.agents.protocol import Agent
from medagent_harness.session import Session

_SECONDS_TO_LEAVE = 5


async def play(agent: Agent, session: Session, trial: int) -> Episode:
    """An `InputError`, such as a refused key, would spoil every episode, so it alone is raised."""
    playing = asyncio.create_task(_attend(agent, session))
    try:
        try:
            async with asyncio.timeout(session.settings.timeout):
                playing.add_done_callback(lambda _: session.ended.set())
                await session.ended.wait()
        except TimeoutError:
            session.time_out()
        else:
            await asyncio.wait([playing], timeout=_SECONDS_TO_LEAVE)
    finally:
        if playing.cancel():
            await asyncio.wait([playing], timeout=_SECONDS_TO_LEAVE)
    if playing.done() and not playing.cancelled():
        playing.result()
    session.abandon("it returned")
    return session.record(trial)


async def _attend(agent: Agent, session: Session) -> None:
    try:
        await agent.play(session)
    except Exception as raised:
        error = causes(raised)[0]
        if isinstance(error, InputError):
            raise error from None
        if agent.outside:
            session.abandon(f"it crashed with {error!r}")
        else:
            session.end("error", f"the harness crashed with {error!r}")
