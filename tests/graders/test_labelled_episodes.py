"""Both verdicts against episodes that were labelled outside this project, through `medagent grade`."""

import json

import pytest

from tests.support.runs import lines_of
from tests.support.saved_runs import medagent


@pytest.fixture(scope="module")
def graded(outside_data, tmp_path_factory):
    data, out = outside_data / "grading", tmp_path_factory.mktemp("labelled")
    flags = ["--tasks", data / "tasks.json", "--ehr", data / "charts.ndjson", "--out", out]
    assert medagent("grade", data / "episodes.jsonl", *flags).status == 0
    return list(zip(lines_of(data), lines_of(out), strict=True))


@pytest.mark.parametrize(("verdict", "labels"), [("official", 1949), ("clinical", 1629)])
def test_a_verdict_equals_every_label(graded, verdict, labels):
    labelled = [(given, saved) for given, saved in graded if given["expected"][verdict] is not None]
    wrong = [
        json.dumps([given["task_id"], given["case"], saved["verdicts"][verdict]])
        for given, saved in labelled
        if saved["verdicts"][verdict]["passed"] != given["expected"][verdict]
    ]
    assert (len(labelled), wrong) == (labels, [])


def test_every_failure_has_a_reason_and_a_cause(graded):
    for _, saved in graded:
        official, clinical = saved["verdicts"]["official"], saved["verdicts"]["clinical"]
        assert official["passed"] != bool(official["reasons"])
        assert clinical["passed"] != bool(clinical["reasons"] and clinical.get("cause"))
