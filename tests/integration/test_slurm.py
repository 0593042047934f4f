# SPDX-License-Identifier: GPL-2.0-or-later
"""The hooks under this machine's Slurm (22.05 in Debian 12) and under Debian 13's.

Slurm is real, keeps no accounts, and starts the hooks itself. The hardware is a made-up /sys.
"""
import os
import shutil
import stat
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cli.runner import Railhead
from machines import shapes
from machines.cpus import replace_cpus
from machines.host_files import nvidia_information

from harness import documented
from slurm_cluster import Cluster, ComputeNode, Slurm


@pytest.fixture(params=["installed", pytest.param("debian13", marks=pytest.mark.slow)])
def slurm(request, builds):
    if request.param == "debian13":
        return Slurm(builds.result("slurm_root"), cgroup_plugin="disabled")
    assert shutil.which("slurmctld"), "needs Slurm: make deps-all"
    return Slurm(Path("/"), cgroup_plugin="cgroup/v1")


@pytest.fixture
def cluster(memory, trees, slurm):
    folder = Path(tempfile.mkdtemp(dir=memory))
    cluster = Cluster(folder, trees, slurm)
    yield cluster
    cluster.stop()
    shutil.rmtree(folder)


def policy(slurm="", resume_after=0):
    return f"slurm = {{ resume_after = {resume_after}; {slurm} }};\n"


def narrow_link(rail):
    rail.train(width=8)


def dead_leaf(rail):
    rail.ports[0].down()


def netdev_down(rail):
    rail.netdev_up = False


def dead_card(rail):
    rail.dead = True


def fatal_error(rail):
    rail.aer["fatal"] = 1


def unreadable_port(rail):
    rail.files[f"infiniband/{rail.rdma}/ports/1/state"] = "?"


def test_drains_undrains_and_drains_again(cluster):
    [node] = cluster.start(policy(resume_after=1))
    node.set_hardware(narrow_link)
    node.await_drain()
    [commands] = documented("slurm.md", "Slurm")
    shown = node.attempt(commands).stdout
    assert f"railhead: {node.rail.rdma} " in shown and "trained low" in shown
    reason = node.state().reason

    node.set_hardware()
    node.await_service()
    assert node.runs_a_job()

    # Where Slurm has kept the reason, the new drain differs from the old one by its flag alone.
    node.set_hardware(narrow_link)
    node.await_drain(reason)

    # Nor is a reason that is left from an administrator's drain in the way.
    node.update("State=DRAIN Reason='replace the fans'")
    node.update("State=UNDRAIN")
    node.await_drain(reason)


def test_administrators_drain_is_never_overwritten_or_lifted(cluster):
    nodes = drained_before, taken_over = cluster.start(policy(), count=2)
    drained_before.update("State=DRAIN Reason='replace the fans'")
    for node in nodes:
        node.set_hardware(narrow_link)
    drained_before.await_checks("not-ready", 1)
    taken_over.await_drain()
    taken_over.update("State=DRAIN Reason='replace the fans'")
    taken_over.await_checks("not-ready", 3)

    for node in nodes:
        node.set_hardware()
    for node in nodes:
        node.await_checks("ready", 2)
        assert node.state() == ({"IDLE", "DRAIN"}, "replace the fans")


def test_trial_and_broken_policy_drain_nothing(cluster):
    [trial] = documented("rollout.md", "Watch without acting", "conf")
    [node] = cluster.start(trial)
    node.await_checks("ready", 1)
    node.set_policy("gpus = { cuont = 8; };")
    node.await_checks("degraded", 1)
    node.set_hardware(narrow_link)
    node.await_checks("not-ready", 2)
    assert node.state() == ({"IDLE"}, "")


def test_prolog_keeps_jobs_off_also_after_a_reboot_has_cleared_the_drain(cluster):
    [node] = cluster.start(policy(), interval=0)
    assert node.runs_a_job()

    node.set_hardware(narrow_link)
    assert not node.runs_a_job()
    node.await_drain()

    node.reboot()
    node.await_service()
    assert not node.runs_a_job()
    node.await_drain()


def test_unknown_stops_a_job_only_when_two_runs_in_a_row_agree(cluster):
    [node] = cluster.start(policy(), interval=0)
    for faults in ([unreadable_port], [], [unreadable_port]):
        node.set_hardware(*faults)
        assert node.runs_a_job()
    assert not node.runs_a_job()
    node.await_drain()


def test_stricter_policy_stops_no_job_until_its_grace_has_passed(cluster):
    nodes = sound, faulty = cluster.start(policy(), count=2)
    stricter = "rails = { rate = 400; };"
    for node in nodes:
        node.await_checks("ready", 1)
        node.set_policy(policy() + stricter)
    sound.await_checks("not-ready", 2)
    assert sound.in_service() and sound.runs_a_job()

    faulty.set_hardware(narrow_link)
    sound.set_policy(policy("policy_grace = 1;") + stricter)
    faulty.await_drain(f"railhead: {faulty.rail.rdma} pcie.link")
    sound.await_drain()


def test_brake_stops_a_shared_cause_but_not_a_dead_card(cluster):
    nodes = cluster.start(policy("max_drained = 1;"), count=4, interval=2)

    def drained():
        return {node for node in nodes if node.is_drained()}

    def braked():
        return [node for node in nodes if node.in_service() and node.standing() == "braked"]

    # Slurm checks all nodes at once, so too many may drain at first.
    for node in nodes:
        node.set_hardware(dead_leaf)
    cluster.await_truth(lambda: len(braked()) == 3)
    [first], [second, working, dying] = drained(), braked()

    half = policy('max_drained = "50%";')
    second.set_policy(half)
    second.await_drain()
    for node in nodes:
        node.set_policy(half)
    assert working.runs_a_job()
    assert "slurm.max_drained" in working.next_alarm()
    assert "slurm.max_drained" in working.attempt("railhead status").stdout
    assert drained() == {first, second}

    dying.set_hardware(dead_leaf, dead_card)
    dying.await_drain()
    dying.await_checks("not-ready", 3)
    assert drained() == {first, second, dying}

    for node in (first, second, working):
        node.set_hardware()
    cluster.await_truth(lambda: drained() == {dying})


def test_brake_holds_when_the_reason_changes(cluster):
    """Slurm dates a drain anew with each reason."""
    nodes = cluster.start(policy("max_drained = 1;"), count=4, interval=0)
    for node in nodes:
        node.set_hardware(dead_leaf)
    with ThreadPoolExecutor(len(nodes)) as at_once:
        list(at_once.map(ComputeNode.run_health_hook, nodes))

    # Slurm's dates are whole seconds.
    time.sleep(1)
    for node in nodes:
        node.set_hardware(dead_leaf, netdev_down)
        node.run_health_hook()
    assert sum(node.is_drained() for node in nodes) == 1


def test_fatal_error_keeps_a_node_drained_over_a_reboot_until_it_is_cleared(cluster):
    [node] = cluster.start(policy())
    node.set_hardware(fatal_error)
    node.await_checks("not-ready", 1)
    assert node.is_drained()

    # The kernel counts from zero again.
    node.set_hardware()
    node.reboot()
    node.await_drain()
    node.await_checks("ready", 2)
    assert node.is_drained() and "railhead clear" in node.state().reason

    node.shell("railhead clear")
    node.await_service()
    assert node.runs_a_job()


def test_link_that_relapses_is_held_until_it_is_cleared(cluster):
    [node] = cluster.start(policy("hold_after = 2;"))
    node.set_hardware(narrow_link)
    node.await_drain()
    node.set_hardware()
    node.await_service()

    node.set_hardware(narrow_link)
    node.await_drain()
    node.set_hardware()
    node.await_checks("ready", 2)
    assert node.is_drained() and node.standing() == "held"
    node.shell(f"railhead clear {node.rail.rdma}")
    node.await_service()


def test_pending_power_down_keeps_its_drain(cluster):
    [node] = cluster.start(policy())
    cluster.head.shell("sbatch --output=/dev/null --wrap 'touch /mnt/started; exec sleep 600'")
    cluster.await_truth((cluster.site.shared / "started").exists)
    node.set_hardware(narrow_link)
    node.await_drain()
    node.update("State=POWER_DOWN_ASAP")

    node.set_hardware()
    node.await_checks("ready", 3)
    assert {"DRAIN", "POWER_DOWN"} <= node.state().flags


def test_controller_places_exported_gpus_on_their_socket_and_hands_them_out(cluster, tmp_path):
    """The device files are in the shared folder. Only the second socket has GPUs."""
    railhead, machine, shared = Railhead(tmp_path), shapes.pcie_cards(), cluster.site.shared
    for gpu, minor in zip(machine.gpus, (0, 1, 3, 2)):
        machine.files.update(nvidia_information(gpu, minor))
        os.mknod(shared / f"nvidia{minor}", stat.S_IFCHR | 0o600, os.makedev(195, minor))
    for gpu in machine.gpus[:2]:
        gpu.unplug()
    tree = replace_cpus(railhead.tree(machine), cores=6, threads=2, interleaved=True)
    lines = railhead.output("export", "gres", "--root", tree)
    (shared / "gres.conf").write_text(lines.replace("/dev/", "/mnt/"))
    cluster.start(policy(), interval=0,
                  resources="Sockets=2 CoresPerSocket=6 ThreadsPerCore=2 Gres=gpu:l40s:2",
                  settings="GresTypes=gpu\nSelectType=select/cons_tres\n"
                           "SlurmdParameters=config_overrides\n")
    assert "Gres=gpu:l40s:2(S:1)" in cluster.head.shell("scontrol show node node1")
    assert "CUDA_VISIBLE_DEVICES=0,1" in cluster.head.shell("srun --gres=gpu:l40s:2 env").split()
