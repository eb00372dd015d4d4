"""Run a suite: set the stage, play what the folder lacks, and sum it up."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path

from medagent_ehr.errors import causes
from medagent_graders.episode import Episode
from medagent_harness.agents.choose import open_agent
from medagent_harness.agents.protocol import Agent
from medagent_harness.agents.scripted import ScriptedAgent
from medagent_harness.episode import play
from medagent_harness.files import write_json
from medagent_harness.floors import floors_for
from medagent_harness.learning import Learner
from medagent_harness.manifest import Manifest, against_the_paper, ehr_used, recorded_settings, tasks_used
from medagent_harness.progress import Progress
from medagent_harness.run_folder import FLOORS, claim
from medagent_harness.session import episode_tools
from medagent_harness.settings import Settings
from medagent_harness.stage import Stage, open_stage
from medagent_harness.summary import Summary, conclude
from medagent_tasks.task import Task, fingerprint

Player = Callable[[Task, int], Awaitable[Episode]]
"""Plays one trial of one task, here or on another machine."""


async def run(settings: Settings, out: Path, progress: Progress, agent: Agent | None = None) -> Summary:
    """`agent` takes the place of the one that the settings name."""
    async with AsyncExitStack() as stack:
        agent = await stack.enter_async_context(nullcontext(agent) if agent else open_agent(settings))
        stage = await stack.enter_async_context(open_stage(settings, progress.note))
        if isinstance(agent, ScriptedAgent):
            agent.check_it_can_do(stage.tasks)
        player = await _player(stage, agent, stack)
        manifest = await _manifest(stage, agent)
        folder = stack.enter_context(claim(out, manifest, stage.tasks))
        if not (out / FLOORS).exists():
            write_json(out / FLOORS, await floors_for(manifest, stage.tasks, stage.keys, stage.ehr))
        done = folder.resume()
        learner = Learner(stage, agent, progress.note) if settings.learn_memory else None
        if learner:
            await learner.catch_up(folder)
        trials = range(1, settings.trials + 1)
        pending = (
            (task, trial) for trial in trials for task in stage.tasks.tasks if (task.id, trial) not in done
        )
        total = len(stage.tasks.tasks) * settings.trials

        async def work() -> None:
            for task, trial in pending:
                episode = stage.keys[task.id].grade(await player(task, trial))
                folder.save(episode)
                progress.ended(episode)
                if learner:
                    await learner.learn_from(episode)

        with progress.playing(total, len(done)):
            await _together(work, 1 if learner else min(settings.concurrency, total))
        return conclude(folder)


async def _together(work: Callable[[], Coroutine[None, None, None]], workers: int) -> None:
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(work())
                await asyncio.sleep(0)  # Started in step, they would all want the CPU at once in every round.
    except ExceptionGroup as errors:
        raise causes(errors)[0] from None  # The rest are its echoes in the other workers.


async def _player(stage: Stage, agent: Agent, stack: AsyncExitStack) -> Player:
    if stage.settings.ray:
        from medagent_harness.cluster import open_cluster

        return await stack.enter_async_context(open_cluster(stage))
    return lambda task, trial: play(agent, stage.session(task, outside=agent.outside), trial)


async def _manifest(stage: Stage, agent: Agent) -> Manifest:
    settings, info = stage.settings, await stage.ehr.info()
    return Manifest(
        agent=settings.agent_name,
        tasks=tasks_used(stage.tasks),
        ehr=ehr_used(str(settings.ehr), info, stage.keys, stage.stand_in),
        paper=against_the_paper(stage.tasks, info, settings),
        settings=recorded_settings(settings),
        transport=agent.transport,
        tools_hash=fingerprint([tool.listing for tool in episode_tools(settings)]),
        prompt_hash=stage.prompter.hash,
        memory_hash=fingerprint(stage.memory.lessons) if settings.memory else None,
        shared_conversation=settings.agent == "interactive",
    )
