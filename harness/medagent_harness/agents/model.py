"""A model behind an API, as an agent. What needs the extra `models` is imported only once it is opened."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from medagent_ehr.errors import InputError
from medagent_harness.agents.protocol import Agent
from medagent_harness.settings import Settings


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator[Agent]:
    """The agent is `Reflective` too."""
    async with AsyncExitStack() as stack:
        try:
            from medagent_harness.agents.conversation import ModelAgent
            from medagent_harness.agents.endpoint import open_endpoint

            endpoint = await stack.enter_async_context(open_endpoint(settings))
        except ImportError as missing:
            raise InputError(
                f"--model needs the extra `models`: pip install 'medagent-mcp[models]'. ({missing})"
            ) from None
        yield ModelAgent(endpoint, settings.timeout)
