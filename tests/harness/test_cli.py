import subprocess
import sys

import pytest

from medagent_harness.cli.app import main
from tests.support.runs import manifest_of, small_suite


@pytest.fixture
def medagent(monkeypatch, capsys, tmp_path):
    """The command, in this process and in an empty folder. Gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["medagent", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return command


def test_a_run_shows_progress_prints_its_scores_and_leaves_a_folder(medagent, tmp_path):
    status, out, err = medagent(
        "run", "--tasks", small_suite(tmp_path), "--no-calculator", "--only", "task2, a1c"
    )
    (folder,) = (tmp_path / "runs").iterdir()
    assert status == 0 and "2/2 episodes" in err
    assert all(word in out.lower() for word in ("overall", "query", "action", "age", "a1c", "2/2"))
    assert folder.name in out and manifest_of(folder)["settings"]["calculator"] is False


@pytest.mark.parametrize(("flags", "status"), [(["--agent", "silent"], 0), (["--command", "true"], 1)])
@pytest.mark.parametrize("command", ["run", "ablate"])
def test_the_status_tells_a_bad_score_from_an_incomplete_run(medagent, tmp_path, command, flags, status):
    assert medagent(command, "--tasks", small_suite(tmp_path), "--limit", 1, *flags)[0] == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --surface soap", '--surface "soap"'),
        ("run --surface raw,text", '--surface "raw,text"'),
        ("run --limit many", "--limit"),
        ("run --ehr=", "--ehr is empty"),
        ("run --model=", "--model is empty"),
        ("audit verify .", "Cannot use .: Is a directory"),
        ("run --only ,", "No task or family"),
        ("run --calculator on --no-calculator", "cannot go together"),
        ("tasks show core.age.99", 'no task "core.age.99"'),
        ("tasks list --only nothing", 'No task or family is called "nothing"'),
    ],
)
def test_bad_usage_gets_one_message_and_status_2(medagent, tmp_path, arguments, message):
    status, out, err = medagent(*arguments.split())
    assert (status, out) == (2, "") and message in err and not list(tmp_path.iterdir())


def test_a_grid_does_not_overwrite_someones_own_page(medagent, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert medagent("ablate", "--limit", 1, "--out", ".")[0] == 2
    assert (tmp_path / "report.html").read_text() == "mine"


def test_an_empty_file_is_not_a_sound_audit_trail(medagent, tmp_path):
    (tmp_path / "trail.jsonl").touch()
    assert medagent("audit", "verify", "trail.jsonl")[:2] == (2, "")


def test_tasks_are_listed_and_shown(medagent):
    assert len(medagent("tasks", "list")[1].splitlines()) == 300
    assert "How old is patient" in medagent("tasks", "show", "core.age.1")[1]


def test_help_imports_nothing_heavy():
    code = "import sys, medagent_harness.cli.app; print(*{'mcp', 'pydantic', 'rich', 'httpx'} & sys.modules.keys())"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
