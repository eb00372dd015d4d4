import asyncio
import re
import subprocess
import sys

import pytest

import medagent_harness
from medagent_harness import InputError, ProviderFault, open_suite, run_suite
from tests.support.runs import manifest_of

PRESSURE = "core.blood_pressure.1"


async def chart_the_pressure(prompt, client):
    patient, value = re.search(r"Task:.*?(S\d{7}).*?(\d+/\d+ mmHg)", prompt, re.DOTALL).groups()
    await client.call_tool("fhir_vitals_create", {"patient": patient, "code": "BP", "value": value})
    await client.call_tool("finish", {"answer": []})


async def never_connects(prompt, client):
    raise KeyError("model")


async def crashes(prompt, client):
    await client.list_tools()
    raise KeyError("model")


async def loses_its_provider(prompt, client):
    await client.list_tools()
    raise ProviderFault("503")


async def hangs(prompt, client):
    await client.list_tools()
    await asyncio.Event().wait()


def passed(result):
    return {name: bool(verdict) for name, verdict in result.verdicts.items()}


def test_the_api_is_whole_and_costs_nothing_until_it_is_used():
    assert all(getattr(medagent_harness, name) for name in medagent_harness.__all__)
    code = "import sys, medagent_harness.cli.app; assert 'mcp' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_a_function_is_run_through_a_suite_and_gets_verdicts_by_name(tmp_path):
    results = await run_suite(chart_the_pressure, out=tmp_path, only=[PRESSURE], trials=2)
    assert [(result.task_id, result.trial) for result in results] == [(PRESSURE, 1), (PRESSURE, 2)]
    assert all(passed(result) == {"official": True, "clinical": True} for result in results)
    assert manifest_of(tmp_path)["agent"] == "python:chart_the_pressure"
    assert (tmp_path / "summary.json").exists()


@pytest.mark.parametrize(
    ("agent", "outcome", "detail"),
    [
        (never_connects, "error", "KeyError('model')"),
        (loses_its_provider, "error", "ProviderFault('503')"),
        (crashes, "invalid_action", "KeyError('model')"),
        (hangs, "limit", "seconds ran out"),
    ],
)
async def test_an_error_has_no_verdicts_and_a_failure_has(tmp_path, agent, outcome, detail):
    [result] = await run_suite(agent, out=tmp_path, only=PRESSURE, timeout=0.5 if agent is hangs else 60)
    assert result.outcome == outcome
    assert detail in result.detail
    assert passed(result) == ({} if outcome == "error" else {"official": False, "clinical": False})


async def test_running_again_plays_only_the_errors_and_refuses_another_agent(tmp_path):
    async def outcomes(agent, **named):
        return [result.outcome for result in await run_suite(agent, out=tmp_path, only=PRESSURE, **named)]

    assert await outcomes(loses_its_provider, name="mine") == ["error"]
    assert await outcomes(chart_the_pressure, name="mine") == ["finished"]
    assert await outcomes(crashes, name="mine") == ["finished"]
    with pytest.raises(InputError, match="holds another run"):
        await outcomes(crashes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tasks": "nothing"}, "neither a task file nor a suite"),
        ({"limit": 0}, "limit"),
        ({"surface": "text"}, "cannot use --surface text"),
        ({"writes": "commit"}, 'no option "writes"'),
    ],
)
async def test_bad_options_raise_input_error(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        await run_suite(crashes, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


async def test_episodes_of_one_task_that_are_open_at_once_share_nothing():
    async with (
        open_suite(only=[PRESSURE]) as suite,
        suite.episode(PRESSURE) as worked,
        suite.episode(PRESSURE) as idle,
    ):
        assert suite.task_ids == (PRESSURE,)
        assert "finish" in [tool.name for tool in idle.tools]
        await chart_the_pressure(worked.prompt, worked.client)
        assert (worked.ended, idle.ended) == (True, False)
        await idle.client.call_tool("finish", {"answer": "[]"})
    assert passed(worked.grade()) == {"official": True, "clinical": True}
    assert passed(idle.grade()) == {"official": False, "clinical": False}
    assert idle.grade().verdicts["clinical"].reasons


async def test_grading_ends_an_episode_for_good():
    async with open_suite(only=[PRESSURE]) as suite, suite.episode(PRESSURE) as episode:
        first = episode.grade()
        assert (await episode.client.call_tool("finish", {"answer": "[]"})).is_error
    assert first.outcome == "invalid_action"
    assert episode.grade() == first


async def test_errors_leave_an_episode_as_themselves():
    async with open_suite(only=[PRESSURE]) as suite:
        with pytest.raises(ZeroDivisionError):
            async with suite.episode(PRESSURE):
                raise ZeroDivisionError
        with pytest.raises(InputError, match=r'no task "core\.age\.1"'):
            async with suite.episode("core.age.1"):
                pass
