# SPDX-License-Identifier: GPL-2.0-or-later
"""The hooks' decisions, against a stand-in for scontrol. tests/integration has the real Slurm."""
import json
import re

import pytest

from .slurm_node import UNDRAIN, SlurmNode


@pytest.fixture
def node(railhead):
    return SlurmNode(railhead)


@pytest.fixture
def broken(node):
    node.set_width(8)
    return node


def test_long_reason_is_cut_between_words(node):
    rail = node.machine.rails[1]
    rail.train(width=8)
    node.health()
    whole = f"railhead: {rail.rdma} pcie.link" + node.status()["reason"].partition(rail.rdma)[2]
    [update] = node.health()
    reason = update.partition(" Reason=")[2]
    assert len(reason) <= 120 < len(whole) and reason.endswith(" ...")
    assert re.match(re.escape(reason[:-4]) + "[,;:]? ", whole)


def test_fault_drains_with_the_device_in_the_first_twenty_characters(broken):
    [update] = broken.health()
    command, _, reason = update.partition(" Reason=")
    rail = broken.machine.rails[1]
    assert command == "update NodeName=n1 State=DRAIN"
    assert reason[:20].startswith(f"railhead: {rail.rdma} ")
    assert "pcie.link" in reason and rail.address in reason and len(reason) <= 120
    assert json.loads((broken.state_dir / "report.json").read_text())["verdict"] == "not-ready"

    broken.slurm_says("IDLE+DRAIN", reason + " : reboot issued")
    assert broken.health() == []


@pytest.mark.parametrize("state, reason", [
    ("IDLE+DRAIN", "replace the fans"), ("IDLE+DRAIN", None), ("DOWN*", "Not responding"),
    ("MIXED+FAIL", "disk"), ("ALLOCATED+DRAIN+REBOOT_REQUESTED", "Reboot ASAP"),
    ("IDLE+DRAIN", "not railhead: mine"), ("DOWN+DRAIN", "railhead: old")])
def test_another_owners_state_is_never_touched(broken, state, reason):
    broken.slurm_says(state, reason)
    assert broken.health() == []
    broken.set_width(16)
    assert broken.health() == broken.health(after=1000) == []


@pytest.mark.parametrize("command", ["slurm-health", "slurm-prolog"])
def test_reason_that_slurm_kept_after_an_undrain_does_not_stop_the_next_drain(broken, command):
    [update] = broken.run(command)
    for stale in (update.partition(" Reason=")[2], "railhead: another fault", "replace the fans"):
        for state in ("IDLE", "MIXED", "ALLOCATED+COMPLETING"):
            broken.slurm_says(state, stale)
            assert broken.run(command) == [update]


def test_node_in_service_is_not_undrained_for_an_old_reason(node):
    node.slurm_says("IDLE", "railhead: old")
    assert node.health() == node.health(after=1000) == []


def test_own_drain_clears_after_the_clean_period_and_later_after_a_relapse(broken):
    for period in (300, 600, 1200):
        broken.set_width(8)
        broken.slurm_says("IDLE")
        assert len(broken.health(after=10)) == 1
        broken.slurm_says("IDLE+DRAIN", "railhead: something")
        broken.set_width(16)
        assert broken.health(after=10) == broken.health(after=period - 1) == broken.calls == []
        assert broken.health(after=1) == UNDRAIN


def test_healthy_node_asks_once_a_boot_for_a_drain_from_before_it(node):
    node.slurm_says("IDLE+DRAIN", "railhead: before the reboot")
    assert node.health() == []
    assert node.health(after=300) == UNDRAIN
    node.health(after=300)
    assert node.calls == []


@pytest.mark.parametrize("state", ["MIXED+DRAIN+REBOOT_REQUESTED", "MIXED+DRAIN+POWER_DOWN",
                                   "IDLE+DRAIN+POWERING_DOWN", "MIXED!+DRAIN", "DOWN+DRAIN"])
def test_drain_that_slurm_needs_is_kept(node, state):
    node.slurm_says(state, "railhead: something")
    assert node.health() == node.health(after=1000) == []


def test_prolog_never_undrains(broken):
    assert broken.follow() == "DRAIN"
    broken.set_width(16)
    assert broken.health() == broken.run("slurm-prolog", after=1000) == []
    assert broken.health() == UNDRAIN


def test_undrain_that_slurm_refused_is_tried_again(broken):
    broken.follow()
    broken.set_width(16)
    (broken.folder / "refuse").touch()
    assert broken.health() == [] and broken.health(after=300) == UNDRAIN
    assert broken.result.status == 2
    assert broken.health() == UNDRAIN


def test_node_that_needs_a_reboot_is_drained(node):
    node.set_policy(rest='rails = { link_type = "ethernet"; };')
    for rail in node.machine.rails:
        rail.boot_as("infiniband")
    node.state_dir.mkdir()
    (node.state_dir / "link-type.json").write_text(json.dumps({"ports": [
        {"address": rail.address, "from": "infiniband", "to": "ethernet", "reboot": "warm",
         "boot_id": node.machine.boot_id} for rail in node.machine.rails]}))
    assert node.follow() == "DRAIN"
    assert node.status()["verdict"] == "reboot-required"


@pytest.mark.parametrize("answer", ["", "Node n1 not found\n", "NodeName=n1\n"])
def test_query_without_a_state_changes_nothing(broken, answer):
    (broken.folder / "answer").write_text(answer)
    assert broken.health() == []
    assert "no state" in broken.result.err


def test_hung_scontrol_changes_nothing_and_the_report_is_out(broken):
    (broken.folder / "hang").touch()
    assert broken.health() == []
    assert "did not finish" in broken.result.err
    assert (broken.state_dir / "report.json").exists()


@pytest.mark.parametrize("name", ["ALL", "n[1-9]", "n1,n2", "-h"])
def test_name_that_means_many_nodes_is_refused(broken, name):
    broken.run("slurm-health", name=name)
    assert broken.calls == [] and "one Slurm node" in broken.result.err


def test_prolog_drains_first_and_then_refuses_the_job(broken):
    assert len(broken.run("slurm-prolog")) == 1
    assert broken.result.status == 1


def test_warning_stops_no_job(broken):
    broken.set_policy(rest='checks = { warn = [ "pcie.link" ]; };')
    broken.run("slurm-prolog")
    assert (broken.result.status, broken.calls) == (0, [])


@pytest.mark.parametrize("command", ["slurm-health", "slurm-prolog"])
def test_trial_only_logs(broken, command):
    broken.set_policy('action = "log";')
    broken.run(command)
    assert (broken.result.status, broken.calls) == (0, [])
    assert "pcie.link" in broken.result.out


def test_slurms_own_reason_is_adopted_only_after_our_prolog_could_not_drain(broken):
    broken.slurm_says("IDLE+DRAIN", "Prolog error")
    assert broken.health() == []
    (broken.folder / "answer").write_text("")
    assert broken.run("slurm-prolog") == [] and broken.result.status == 1
    broken.slurm_says("IDLE+DRAIN", "Prolog error")
    broken.set_width(16)
    assert broken.health() == [] and broken.health(after=300) == UNDRAIN


def test_drain_from_before_a_trial_still_clears(broken):
    broken.health()
    broken.slurm_says("IDLE+DRAIN", "railhead: something")
    broken.set_policy('action = "log";')
    broken.set_width(16)
    assert broken.health() == [] and broken.health(after=300) == UNDRAIN


def test_broken_policy_falls_back_on_the_last_good_one(node):
    node.set_policy(rest='checks = { off = [ "pcie.link" ]; };')
    node.health()
    node.set_width(8)
    node.policy.write_text("gpus = { cuont = 8; };")
    assert node.health() == [] and node.result.status == 0
    report = json.loads((node.state_dir / "report.json").read_text())
    assert report["verdict"] == "degraded"
    assert report["reason"].startswith("host.policy") and "cuont" in report["reason"]
    node.run("check")
    assert node.result.status == 2


def test_broken_policy_without_a_good_one_drains_nothing(broken):
    broken.policy.write_text("gpus = {")
    broken.run("slurm-prolog")
    assert (broken.result.status, broken.calls) == (0, [])
    assert "never closed" in broken.result.err


def test_periodic_check_speaks_only_when_the_verdict_changes(node):
    def speaks():
        return bool(node.railhead.run("check", "--periodic", *node.railhead.options(node.machine),
                                      "--state-dir", node.state_dir).out)

    assert [speaks(), speaks()] == [True, False]
    node.set_width(8)
    assert [speaks(), speaks()] == [True, False]


def test_validate_reads_only_the_policy(railhead):
    assert "valid" in railhead.output("validate", "--policy", railhead.file("gpus={count=64;};"))
    assert "count" in railhead.refusal("validate", "--policy", railhead.file("gpus={cuont=8;};"))


def test_device_text_stays_text_in_the_reason(broken):
    broken.machine.rails[1].rdma = 'x" State=DOWN\n$(y)\x1b|'
    [update] = broken.health()
    assert update.count("=") == 3 and not set(update) & set('"$|\x1b')
