# SPDX-License-Identifier: GPL-2.0-or-later
"""What is no evidence against a node: one slow read, railhead's trouble, an apply, a policy."""
import json
import os
import shutil
from pathlib import Path

import pytest

from machines import STUCK, UNREADABLE, shapes
from machines.topology_file import nccl_topology

from .runner import is_sanitized
from .slurm_node import SlurmNode

HOOKS = pytest.mark.parametrize("hook", ["slurm-health", "slurm-prolog"])
STRICTER = 'rails = { firmware = "99.1"; };'
QUICKLY = ["--read-timeout", "1"]
needs_strace = pytest.mark.skipif(not shutil.which("strace") or is_sanitized(),
                                  reason="needs strace, and a build without ASan")


@pytest.fixture
def node(railhead):
    node = SlurmNode(railhead)
    assert node.follow() is None
    return node


def spoil_read(node, rail, how=UNREADABLE):
    node.machine.files = {f"{node.machine.rails[rail].path}/aer_dev_fatal": how}


def lets_be(node, hook, **how):
    return node.follow(hook, **how) is None and node.result.status == 0


def stops(node, hook, **how):
    return node.follow(hook, **how) == "DRAIN" and node.result.status == 1


@HOOKS
def test_unknown_drains_only_when_two_runs_in_a_row_agree(node, hook):
    spoil_read(node, 0)
    assert lets_be(node, hook) and node.standing == "unconfirmed"
    node.machine.files = {}
    assert lets_be(node, hook)
    spoil_read(node, 0)
    assert lets_be(node, hook)
    spoil_read(node, 1)
    assert lets_be(node, hook)
    assert stops(node, hook)


def test_one_slow_read_stops_no_job_and_hides_no_failure(node):
    node.machine.files["proc/99/comm"] = STUCK
    assert lets_be(node, "slurm-prolog", arguments=QUICKLY)
    assert node.status()["verdict"] == "not-ready"
    node.reboot()
    node.set_width(8)
    assert stops(node, "slurm-prolog", arguments=QUICKLY)


def test_runs_side_by_side_count_as_one(node):
    spoil_read(node, 1)
    assert lets_be(node, "slurm-prolog")
    spoil_read(node, 0)
    assert lets_be(node, "slurm-prolog", after=60) and lets_be(node, "slurm-prolog", after=-3)


def record_sleeper(node, name):
    """This process stands in for a worker that hangs."""
    start_time = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]
    (node.state_dir / f"stuck-{name}").write_text(f"{os.getpid()} {start_time}\n")


@pytest.mark.parametrize("read", ["{rail}-aer", "nvml"])
def test_read_that_still_hangs_is_no_second_opinion_for_half_a_minute(node, read):
    record_sleeper(node, read.format(rail=node.machine.rails[0].address))
    assert lets_be(node, "slurm-prolog") and lets_be(node, "slurm-prolog", after=29)
    assert stops(node, "slurm-prolog", after=1)


@needs_strace
@pytest.mark.parametrize("trouble", [
    "strace -o /dev/null -e inject=clone:error=EAGAIN",
    "strace -f -o /dev/null -e inject=clone:error=EAGAIN:when=2+",
    "strace -f -o /dev/null -e inject=pipe2:error=ENFILE:when=2",
    "prlimit --nofile=5", "prlimit --nofile=7", "prlimit --as=33554432"])
def test_own_trouble_never_drains(node, trouble):
    for _ in range(2):
        assert lets_be(node, "slurm-prolog", wrapper=trouble.split())


@needs_strace
def test_own_trouble_never_undrains(node):
    node.set_width(8)
    node.follow()
    wrapper = "strace -f -o /dev/null -e inject=pipe2:error=ENFILE:when=2".split()
    for _ in range(2):
        assert node.follow(after=1000, wrapper=wrapper) is None
    assert node.standing == "own-trouble"


@HOOKS
def test_apply_excuses_a_link_for_five_minutes(node, hook):
    node.machine.rails[1].ports[0].down()
    assert lets_be(node, hook, applying=True) and lets_be(node, hook, applying=True, after=299)
    assert node.status()["verdict"] == "ready" and node.standing == "applying"
    assert stops(node, hook, applying=True, after=1)


def test_apply_that_began_long_ago_excuses_nothing(node):
    node.apply_began = node.machine.uptime - 300
    node.machine.rails[1].ports[0].down()
    assert stops(node, "slurm-prolog", applying=True)
    assert node.status()["verdict"] == "not-ready"


@HOOKS
def test_apply_never_excuses_a_dead_card(node, hook):
    node.machine.rails[1].dead = True
    assert stops(node, hook, applying=True)
    assert node.status()["verdict"] == "not-ready"


def test_apply_does_not_excuse_a_fault_from_before_it(node):
    node.machine.rails[1].ports[0].down()
    node.run("check")
    assert stops(node, "slurm-prolog", applying=True)


def test_nothing_is_undrained_during_an_apply(node):
    node.set_width(8)
    node.follow()
    node.set_width(16)
    node.follow()
    assert node.follow(after=300, applying=True) is None
    assert node.follow() == "UNDRAIN"


@HOOKS
def test_new_policy_has_a_grace_that_edits_do_not_extend(node, hook):
    node.set_policy("policy_grace = 1000;", STRICTER)
    node.run("check")
    assert node.result.status == 1
    assert lets_be(node, hook) and node.status()["slurm"]["drain_in"] == 1000
    node.set_policy("policy_grace = 1000;", STRICTER + "\n# edited")
    assert lets_be(node, hook, after=999)
    assert stops(node, hook, after=1)


def test_reboot_ends_the_grace(node):
    node.set_policy(rest=STRICTER)
    assert lets_be(node, "slurm-health")
    node.reboot()
    assert stops(node, "slurm-health")


def test_other_fault_drains_under_a_new_policy_and_clears_under_it(node):
    node.set_policy(rest=STRICTER)
    node.set_width(8)
    [update] = node.health()
    assert "pcie.link" in update
    node.follow()
    node.set_width(16)
    assert node.recover() == "UNDRAIN"


@pytest.mark.parametrize("hook, outcome", [("slurm-health", "DRAIN"), ("slurm-prolog", None)])
def test_policy_is_new_no_more_once_a_whole_check_finds_the_node_ready(node, hook, outcome):
    node.set_policy(rest=f'rails = {{ firmware = "{node.machine.rails[1].firmware}"; }};')
    assert lets_be(node, hook)
    node.machine.rails[1].firmware = "1.0.0"
    assert node.follow() == outcome


def test_node_that_fails_under_both_policies_has_no_grace(node):
    node.set_width(8)
    node.set_policy(rest=STRICTER + 'checks = { off = [ "pcie.link" ]; };')
    assert stops(node, "slurm-health")


def test_topology_file_of_a_new_policy_has_its_grace(railhead):
    node = SlurmNode(railhead, shapes.hgx_h100)
    assert lets_be(node, "slurm-health")
    rail = node.machine.rails[1]
    [gpu] = node.machine.gpus_near(rail)
    topology = railhead.file(nccl_topology({(gpu.address, "0000:fe:00.0"),
                                            ("0000:fd:00.0", rail.address)}))
    node.set_policy(rest=f'rails = {{ topology_file = "{topology}"; }};')
    assert lets_be(node, "slurm-health") and node.standing == "new-policy"


def test_policy_that_comes_with_an_upgrade_has_its_grace(node):
    (node.state_dir / "accepted-policy.json").unlink()
    node.set_policy(rest=STRICTER)
    assert lets_be(node, "slurm-health") and lets_be(node, "slurm-health")


def policy_fault(node):
    return node.status()["facts"]["host"].get("policy_fault", "")


@pytest.mark.parametrize("text", ["", "# all that is left\n", None])
def test_policy_that_is_empty_or_gone_is_broken_and_lifts_no_drain(node, text):
    node.set_policy("policy_grace = 0;", STRICTER)
    good = node.policy.read_text()
    assert node.follow() == "DRAIN"
    node.policy.unlink()
    if text is not None:
        node.policy.write_text(text)
    assert node.recover() is None and node.calls == ["show node n1"]
    assert str(node.policy) in policy_fault(node)
    node.run("check")
    assert node.result.status == 2
    assert (node.state_dir / "last-good-policy.conf").read_text() == good


def test_defaults_can_be_meant(node):
    node.policy.write_text("checks = { };")
    assert lets_be(node, "slurm-health") and not policy_fault(node)


def test_policy_that_names_a_missing_file_is_broken(node):
    node.set_policy(rest='rails = { topology_file = "/opt/typo.xml"; };')
    assert lets_be(node, "slurm-health") and "typo.xml" in policy_fault(node)
    node.set_width(8)
    assert stops(node, "slurm-health")


@pytest.mark.parametrize("key", ["scontrol", "conf"])
def test_policy_that_names_a_missing_file_of_slurms_is_broken(node, key):
    node.policy.write_text(f'slurm = {{ {key} = "/opt/typo"; }};')
    node.run("check", arguments=["--periodic"])
    node.set_width(8)
    assert stops(node, "slurm-health") and "/opt/typo" in policy_fault(node)


def test_file_that_the_last_good_policy_names_too_may_go(node):
    topology = node.railhead.file('<system version="1"><cpu numaid="0"><pci busid="0000:01:00.0"'
                                  ' class="0x030200"/></cpu></system>')
    node.set_policy(rest=f'rails = {{ topology_file = "{topology}"; }};')
    assert lets_be(node, "slurm-health") and not policy_fault(node)
    topology.unlink()
    assert lets_be(node, "slurm-health") and lets_be(node, "slurm-health")
    assert str(topology) in policy_fault(node)
    node.machine.rails[1].dead = True
    assert stops(node, "slurm-health")


def hang(path):
    path.unlink(missing_ok=True)
    os.mkfifo(path)


def test_drain_comes_before_the_disk_and_a_write_that_hangs_is_abandoned(node):
    node.set_width(8)
    hang(node.state_dir / "last-failure.json")
    assert stops(node, "slurm-prolog") and "did not end" not in node.result.err
    assert "drains.json" not in (node.folder / "files-at-update").read_text()
    assert json.loads((node.state_dir / "report.json").read_text())["verdict"] == "not-ready"


def test_write_is_not_tried_again_while_an_earlier_one_sleeps(node):
    record_sleeper(node, "write-last-failure.json")
    node.set_width(8)
    assert stops(node, "slurm-health")
    assert not (node.state_dir / "last-failure.json").exists()


def test_policy_file_that_hangs_is_broken(node):
    node.set_width(8)
    hang(node.policy)
    assert stops(node, "slurm-prolog")
    assert "did not return in time" in policy_fault(node)


def test_prolog_that_is_cut_short_still_stops_the_job_and_owns_slurms_drain(node):
    script = node.folder / "scontrol"
    whole = script.read_text()
    script.write_text("#!/bin/sh\nkill -KILL $PPID\n")
    node.set_width(8)
    node.run("slurm-prolog")
    assert node.result.status == 1 and "before its work was done" in node.result.err
    script.write_text(whole)
    node.slurm_says("IDLE+DRAIN", "Prolog error")
    node.set_width(16)
    assert node.recover() == "UNDRAIN"
