import os

import pytest
from support.execution.inline import InlineExecutor
from support.standins.chat_servers import GeminiServer
from support.standins.checklist_judge import prompt_folder, reply


@pytest.fixture
def gemini(monkeypatch):
    """Stands where Google's server would, so that no flag has to name it."""
    for variable in [name for name in os.environ if name.startswith(("OPENAI_", "GEMINI_", "GOOGLE_"))]:
        monkeypatch.delenv(variable)
    with GeminiServer(reply, key="a-made-up-key") as server:
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        monkeypatch.setenv("GEMINI_API_KEY", server.key)
        yield server


@pytest.fixture
def prompts(tmp_path):
    return prompt_folder(tmp_path / "authors")


@pytest.fixture
def inline(monkeypatch):
    monkeypatch.setattr("ivekit.evaluation.run.run.open_executor", lambda *_: InlineExecutor())
