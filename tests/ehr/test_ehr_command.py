import gc
import json
import os
import signal
import subprocess
import time

import orjson
import pytest
from typer.testing import CliRunner

from medagent_ehr.errors import InputError
from medagent_harness.cli.ehr import app
from tests.support.charts import lab, patient
from tests.support.programs import MEDAGENT


@pytest.fixture(autouse=True)
def chart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module, setter in [(signal, "signal"), (gc, "set_threshold")]:  # The test runner keeps its own.
        monkeypatch.setattr(module, setter, lambda *_: None)
    resources = [patient(), lab("K", 4), {"resourceType": "Claim"}]
    (tmp_path / "chart.ndjson").write_bytes(b"\n".join(map(orjson.dumps, resources)))


def medagent_ehr(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_import_says_what_it_kept_and_what_it_passed_over():
    lines = medagent_ehr("import", "chart.ndjson", "--out", "new/ehr.sqlite").splitlines()
    assert lines[0] == "Imported 2 resources into new/ehr.sqlite."
    assert lines[-1] == "Passed over, as no tool reads them: 1 Claim."
    assert medagent_ehr("info", "--ehr", "new/ehr.sqlite").splitlines() == lines[2:-2]
    assert lines[2].split() == ["Patient", "1"]


def test_a_files_name_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "\x1b[2J.txt").touch()
    assert "Passed over \\x1b[2J.txt" in medagent_ehr("import", ".", "--out", "ehr.sqlite")


def test_files_and_their_store_are_the_same_data():
    medagent_ehr("import", "chart.ndjson", "--out", "ehr.sqlite")
    files, store = (
        json.loads(medagent_ehr("info", "--json", "--ehr", it)) for it in ("chart.ndjson", "ehr.sqlite")
    )
    assert files == store
    assert (store["counts"]["Observation"], store["official"]) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["chart.ndjson", "--out", "ehr.sqlite"], "add --force"),
        (["chart.ndjson", "--out", "chart.ndjson", "--force"], "exists and is not a store"),
        (["chart.ndjson", "--out", ".", "--force"], "exists and is not a store"),
        (["chart.ndjson", "lost.ndjson", "--out", "ehr.sqlite", "--force"], "no file or folder"),
        (["chart.ndjson", "cut.json", "--out", "ehr.sqlite", "--force"], "cut off"),
        (["ehr.sqlite", "--out", "other.sqlite"], "a store already"),
    ],
)
def test_a_refused_import_changes_no_file(tmp_path, arguments, said):
    medagent_ehr("import", "chart.ndjson", "--out", "ehr.sqlite")
    (tmp_path / "cut.json").write_text('{"resourceType": ')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=said):
        medagent_ehr("import", *arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_force_replaces_a_store(tmp_path):
    medagent_ehr("import", "chart.ndjson", "--out", "ehr.sqlite")
    (tmp_path / "chart.ndjson").write_bytes(orjson.dumps(patient()))
    assert medagent_ehr("import", "chart.ndjson", "--out", "ehr.sqlite", "--force").startswith("Imported 1 ")


def test_an_import_that_is_told_to_stop_leaves_no_half_made_store(tmp_path):
    os.mkfifo(tmp_path / "slow.ndjson")
    with subprocess.Popen([MEDAGENT, "ehr", "import", "slow.ndjson", "--out", "ehr.sqlite"]) as process:
        while process.poll() is None and not list(tmp_path.glob("ehr.sqlite*")):
            time.sleep(0.02)
        process.terminate()
    assert process.returncode == 130
    assert list(tmp_path.glob("ehr.sqlite*")) == []
