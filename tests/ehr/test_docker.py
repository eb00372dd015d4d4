"""No Docker engine is needed, or used: these check the files, and run what the containers would."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import ROOT, program

DOCKER = ROOT / "docker"


@pytest.fixture(scope="module")
def services():
    command = [program("docker-compose"), "-f", DOCKER / "compose.yaml", "--profile", "*", "config"]
    config = subprocess.run([*command, "--format", "json"], capture_output=True, check=True, env={})
    assert config.stderr == b""
    return json.loads(config.stdout)["services"]


def instructions(name):
    lines = (DOCKER / "Dockerfile").read_text().splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith(f"{name} ")]


def test_ports_are_published_on_loopback_only(services):
    assert [port["host_ip"] for each in services.values() for port in each.get("ports", [])] == [
        "127.0.0.1"
    ] * 2


def test_the_official_images_health_check_needs_no_program_of_its_own(services):
    form, checker, *_ = services["fhir"]["healthcheck"]["test"]
    assert (form, checker) == ("CMD", services["probe"]["command"][-1])
    for name in ("fhir", "probe"):
        assert [(it["source"], it["target"]) for it in services[name]["volumes"]] == [
            ("probe", str(Path(checker).parent))
        ]
    assert services["fhir"]["depends_on"]["probe"]["condition"] == "service_completed_successfully"
    for name in ("mcp", "harness"):
        assert services[name]["depends_on"]["fhir"]["condition"] == "service_healthy"


def test_hadolint_finds_nothing():
    linted = subprocess.run([program("hadolint"), DOCKER / "Dockerfile"], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


def test_our_image_does_not_run_as_root():
    assert int(instructions("USER")[-1][0].partition(":")[0]) > 0


def test_the_build_is_let_see_just_what_it_copies():
    copied = {
        name for words in instructions("COPY") if not words[0].startswith("--from") for name in words[:-1]
    }
    let_in = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    assert copied == let_in
    assert all((ROOT / name).exists() for name in copied)


def test_the_harness_service_fetches_the_tasks_once_and_hands_its_arguments_on(services, tmp_path):
    (fake := tmp_path / "medagent").write_text('#!/bin/sh\nprintf "%s|" "$@"; echo; touch paper-tasks.json\n')
    fake.chmod(0o755)
    environment = {
        "PATH": f"{tmp_path}:{os.defpath}",
        "FHIR_URL": services["harness"]["environment"]["FHIR_URL"],
    }
    command = ["sh", DOCKER / "run-paper-tasks", "--command", "my agent"]
    first, second = (
        subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) for _ in range(2)
    )
    assert second == "run|--tasks|paper-tasks.json|--ehr|http://fhir:8080/fhir/|--command|my agent|\n"
    assert first == f"tasks|fetch|--out|paper-tasks.json|\n{second}"
