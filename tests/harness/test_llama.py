"""A real model behind a real OpenAI-compatible server. Its score does not matter."""

import pytest

from tests.support.llama import llama_server
from tests.support.runs import played


@pytest.fixture(scope="module")
def llama():
    with llama_server() as flags:
        yield flags


async def test_a_real_model_goes_through_tasks_and_calls_tools(llama, tmp_path):
    episodes = (await played(tmp_path, **llama, only=["age"], limit=2, max_rounds=2)).values()

    assert [(each.model, each.outcome == "error") for each in episodes] == [("smollm2", False)] * 2
    assert all(each.tokens.input > each.tokens.output > 0 for each in episodes)
    assert any(each.reads for each in episodes)


async def test_a_real_reply_is_cut_at_the_token_cap(llama, tmp_path):
    [episode] = (await played(tmp_path, **llama | {"max_tokens": 3}, only=["age"], limit=1)).values()

    assert (episode.outcome, episode.tokens.output) == ("limit", 3)
    assert "token cap" in episode.detail


async def test_a_real_context_window_fills(llama, tmp_path):
    (prompt := tmp_path / "long.txt").write_text("Take care. " * 2000)

    [episode] = (await played(tmp_path / "run", **llama, prompt_file=str(prompt), limit=1)).values()

    assert episode.outcome == "limit" and "context window" in episode.detail
