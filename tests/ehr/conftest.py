import pytest

from medagent_ehr import connection, handshake


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(connection, "RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(handshake, "POLL_SECONDS", 0.01)
    for variable in ("MEDAGENT_FHIR_WAIT", "MEDAGENT_FHIR_TIMEOUT"):
        monkeypatch.delenv(variable, raising=False)
