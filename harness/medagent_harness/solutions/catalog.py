"""Which script each scripted agent follows."""

from medagent_ehr.errors import InputError
from medagent_harness.solutions import core, extended, safety
from medagent_harness.solutions.desk import SILENCE, Answer, Desk, Params, Script

SOLUTIONS = core.SOLUTIONS | extended.SOLUTIONS | safety.SOLUTIONS


def script_for(agent: str, family: str) -> Script:
    if family not in SOLUTIONS:
        if agent == "reference":
            raise InputError(
                f"The reference agent has no solution for {family} tasks. Use --model or --command."
            )
        return SILENCE
    solve, guess = SOLUTIONS[family]

    async def glance(desk: Desk, params: Params) -> Answer:
        await solve(desk.hands_off(), params)
        return await guess(desk, params)

    return {
        "reference": solve,
        "silent": SILENCE,
        "blind": guess,
        "glance": guess if guess is solve else glance,
    }[agent]
