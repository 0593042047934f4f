# SPDX-License-Identifier: GPL-2.0-or-later
"""Commands, options and exit status."""
import json

import pytest

from machines import shapes

from .report import Report

COMMANDS = ["check", "plan", "apply", "revert", "status", "topo", "init", "explain",
            "accept", "fleet", "export"]


def snapshot(directory):
    return {path: path.lstat().st_mtime_ns for path in directory.rglob("*")}


def test_help_lists_the_commands_and_version_matches_the_report(railhead, small):
    assert set(COMMANDS) <= set(railhead.output("--help").split())
    assert railhead.check(small).json["version"] in railhead.output("--version")


@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"apply", "revert"}))
def test_command_has_help(railhead, command):
    text = railhead.output(command, "--help")
    assert f"railhead {command}" in text
    assert max(map(len, text.splitlines())) <= 100


def test_misspelt_command_gets_the_nearest_one(railhead):
    message = railhead.refusal("chekc")
    assert "chekc" in message and "check" in message


@pytest.mark.parametrize("arguments, cause", [
    (["check", "--bogus"], "--bogus"),
    (["check", "--policy"], "--policy"),
    (["check", "stray"], "stray"),
    (["check", "--force"], "--force"),
    (["check", "--wait", "soon"], "soon"),
    (["check", "--wait", "-1"], "--wait"),
    (["check", "--timeout", "0"], "--timeout"),
    (["check", "--timeout", "99999999999999999999"], "--timeout"),
    (["check", "--only", "pcie.lnk"], "pcie.link"),
    (["check", "--from", "-"], "--from"),
    (["topo", "--format", "png"], "matrix"),
    (["status", "--max-age", "1h"], "1h"),
], ids=lambda value: " ".join(value) if isinstance(value, list) else "")
def test_bad_argument_is_named(railhead, small, arguments, cause):
    assert cause in railhead.refusal(arguments[0], "--root", small, *arguments[1:])


@pytest.mark.parametrize("arguments", [
    "--min-bandwidth 380G", "--min-bandwidth 0", "--min-bandwidth 101%", "--min-bandwidth 1.2.3",
    "--max-latency 3us", "--port 0", "--port 65535", "--duration 0", "--duration 9999",
    "--listen --peer 127.0.0.1", "--root /"])
def test_accept_refuses_bad_terms_before_any_traffic(railhead, arguments):
    assert arguments.split()[0] in railhead.refusal("accept", *arguments.split())


@pytest.mark.parametrize("option", ["--root", "--from"])
def test_missing_source_is_named(railhead, option):
    message = railhead.refusal("check", option, "no-such-thing")
    assert "no-such-thing" in message and "No such file" in message


def test_folder_and_file_are_not_taken_for_each_other(railhead, small):
    assert "--root" in railhead.refusal("check", "--from", small)
    assert "--from" in railhead.refusal("check", "--root", small / "proc/uptime")


def test_empty_folder_is_not_a_machine_without_gpus(railhead, scratch):
    assert "sys/bus/pci" in railhead.refusal("check", "--root", scratch)


@pytest.mark.parametrize("command", ["apply", "revert"])
def test_commands_that_change_a_machine_refuse_a_capture(railhead, faulty, scratch, command):
    report = railhead.options(railhead.check(faulty))
    before = snapshot(faulty), snapshot(scratch)
    assert "--root" in railhead.refusal(command, "--root", faulty, "--state-dir", "state")
    assert "--from" in railhead.refusal(command, *report, "--state-dir", "state")
    assert (snapshot(faulty), snapshot(scratch)) == before


def test_reading_commands_write_nothing(railhead, faulty, scratch):
    before = snapshot(faulty)
    for command in ("check", "plan", "topo"):
        assert railhead.text(command, faulty, faulty / "policy.conf")
    assert (snapshot(faulty), snapshot(scratch)) == (before, {})


def test_strict_fails_on_a_warning_and_keeps_the_verdict(railhead, small):
    options = railhead.options(shapes.switchless())
    assert railhead.run("check", *options).status == 0
    result = railhead.run("check", *options, "--strict", "--json")
    assert (result.status, Report.parse(result.out).verdict) == (1, "degraded")
    assert railhead.run("check", "--root", small, "--strict").status == 0


def test_only_limits_the_findings_and_the_verdict(railhead, faulty):
    report = railhead.check(faulty, None, "--only", "gpu.count,gpu.alive")
    assert {finding["check"] for finding in report.findings} == {"gpu.count", "gpu.alive"}
    assert report.verdict == "ready"


def test_reason_gives_the_first_failure_and_counts_the_rest(railhead, faulty):
    reason = railhead.check(faulty).json["reason"]
    assert reason.startswith("pcie.link: ") and reason.endswith("(+2 more)")


def test_report_option_writes_the_report_beside_the_text(railhead, faulty, scratch):
    path = railhead.file("an older report")
    result = railhead.run("check", "--root", faulty, "--report", path)
    assert result.status == 1 and "pcie.link" in result.out
    assert Report.parse(path.read_text()).verdict == "not-ready"
    assert list(scratch.iterdir()) == [path]


def test_report_that_cannot_be_written_is_an_error(railhead, small):
    result = railhead.run("check", "--root", small, "--report", railhead.file("") / "report.json")
    assert result.status == 2
    assert "report.json" in result.err


def test_output_that_cannot_be_written_is_an_error(railhead, small):
    with open("/dev/full", "wb") as full:
        result = railhead.run("check", "--root", small, "--json", stdout=full)
    assert result.status == 2
    assert result.err


def test_topo_lists_the_devices_with_their_roles(railhead, healthy, machine):
    devices = json.loads(railhead.text("topo", healthy, None, "--json"))["devices"]
    found = {device["address"]: (device["kind"], device.get("role")) for device in devices}
    assert {found[gpu.address][0] for gpu in machine.gpus} == {"gpu"}
    assert {found[rail.address] for rail in machine.rails} == {("nic", "rail")}
    assert {found[nic.address] for nic in machine.storage} == {("nic", "other")}
