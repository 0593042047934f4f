# SPDX-License-Identifier: GPL-2.0-or-later
"""The hooks under Debian's munge, slurmctld and slurmd, in private namespaces.

Slurm is real and starts the hooks itself. The machine is a made-up tree mounted over /sys.
"""
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from cli.runner import BINARY, REPOSITORY
from machines import shapes, write_tree

PATIENCE_SECONDS = 45
CLUSTER = """ClusterName=lab
SlurmctldHost=node1(127.0.0.1)
SlurmUser=root
AuthInfo=socket=/run/munge.sock
StateSaveLocation={work}/state
SlurmdSpoolDir={work}/spool
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
RebootProgram={work}/reboot
NodeName=node1 NodeAddr=127.0.0.1 CPUs=1
PartitionName=p Nodes=node1 Default=YES State=UP
"""
# slurmd -b registers as after a reboot.
REBOOT = """#!/bin/sh
export SLURM_CONF={work}/slurm.conf
setsid sh -c 'kill $(cat /run/slurmd.pid); sleep 2; exec {work}/slurm/sbin/slurmd -D -b' \\
    >/dev/null 2>&1 &
"""
# A made-up tree has no devices to open, and the limits are the test runner's.
POLICY = 'checks = { off = [ "host.verbs", "host.memlock", "gdr.path" ]; };\n'


def documented(language):
    manual = (REPOSITORY / "docs" / "slurm.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", manual, re.S)


class Cluster:
    def __init__(self, work, interval):
        self.work, self.machine = work, shapes.pcie_cards()
        self.rail = self.machine.rails[1]
        write_tree(self.machine, work / "tree")
        for hook in ("slurm-health", "slurm-prolog"):
            (work / hook).symlink_to(BINARY)
        [lines] = documented("ini")
        assert lines in (REPOSITORY / "packaging/slurm/slurm.conf").read_text()
        lines = lines.replace("/usr/libexec/railhead", str(work)).replace("=60", f"={interval}")
        (work / "slurm.conf").write_text(CLUSTER.format(work=work) + lines)
        # Named, or slurmd looks for one under /sys; nothing here uses it.
        (work / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (work / "reboot").write_text(REBOOT.format(work=work))
        (work / "reboot").chmod(0o755)
        (work / "etc").mkdir()
        self.set_policy("slurm = { resume_after = 2; };")
        with open(work / "log", "w") as log:
            self.process = subprocess.Popen(
                ["unshare", "--mount", "--net", "--uts", "--pid", "--fork", "--kill-child",
                 "--mount-proc", Path(__file__).with_name("slurm-cluster"), work],
                stdout=log, stderr=log)

    def set_policy(self, text):
        (self.work / "etc" / "new").write_text(POLICY + text)
        (self.work / "etc" / "new").rename(self.work / "etc" / "policy.conf")

    def set_width(self, width):
        (self.work / "tree" / self.rail.path / "current_link_width").write_text(f"{width}\n")

    def shell(self, command):
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        # Without the namespaces' first process there is nothing to enter, and nothing is run.
        if not children or not (self.work / "spool").exists():
            return subprocess.CompletedProcess(command, 1, "", "")
        path = f"{self.work}/slurm/bin:{BINARY.parent}:/usr/bin:/bin"
        return subprocess.run(
            ["nsenter", "-t", children[0], "-m", "-n", "-u", "-p", "sh", "-ec", command],
            env={"SLURM_CONF": str(self.work / "slurm.conf"), "PATH": path},
            capture_output=True, text=True, timeout=PATIENCE_SECONDS)

    def state(self):
        return self.shell("sinfo -h -n node1 -o '%t|%E'").stdout.strip()

    def await_state(self, pattern):
        self.await_truth(lambda: re.match(pattern, self.state()))

    def await_truth(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, (self.state(), (self.work / "log").read_text())
            time.sleep(0.2)

    def await_checks(self, verdict, count):
        starts = set()

        def enough():
            report = self.shell("railhead status --json").stdout
            if f'"verdict": "{verdict}"' in report:
                starts.update(re.findall(r'"started_ms": (\d+)', report))
            return len(starts) >= count
        self.await_truth(enough)


def cluster_with(work, interval):
    if not shutil.which("slurmctld") or os.geteuid() != 0:
        pytest.skip("needs root and Slurm: make deps-all")
    cluster = Cluster(work, interval)
    try:
        cluster.await_state(r"idle\|")
        yield cluster
    finally:
        cluster.process.kill()
        cluster.process.wait()


@pytest.fixture
def checked_often(tmp_path):
    yield from cluster_with(tmp_path, 1)


@pytest.fixture
def never_checked(tmp_path):
    yield from cluster_with(tmp_path, 0)


def test_health_hook_drains_and_undrains_only_its_own(checked_often):
    cluster = checked_often
    cluster.set_width(8)
    cluster.await_state(r"drain\|railhead: ")
    [commands] = documented("sh")
    shown = cluster.shell(commands + " || true").stdout
    assert f"railhead: {cluster.rail.rdma} " in shown and "trained low" in shown
    cluster.set_width(16)
    cluster.await_state(r"idle\|none")

    cluster.shell("scontrol update NodeName=node1 State=DRAIN Reason='replace the fans'")
    cluster.set_width(8)
    cluster.await_checks("not-ready", 2)
    cluster.set_width(16)
    cluster.await_checks("ready", 7)
    assert cluster.state() == "drain|replace the fans"


def test_trial_and_broken_policy_drain_nothing(checked_often):
    cluster = checked_often
    [trial] = documented("conf")
    cluster.set_policy(trial)
    cluster.await_checks("ready", 2)
    cluster.set_policy("gpus = { cuont = 8; };")
    cluster.await_checks("degraded", 1)
    cluster.set_width(8)
    cluster.await_checks("not-ready", 2)
    assert cluster.state() == "idle|none"


def test_prolog_keeps_jobs_off_also_after_a_reboot_has_cleared_the_drain(never_checked):
    cluster = never_checked
    job = f"timeout 8 srun --immediate=5 touch {cluster.work}/ran"
    assert cluster.shell(job).returncode == 0
    (cluster.work / "ran").unlink()

    cluster.set_width(8)
    assert cluster.shell(job).returncode != 0
    cluster.await_state(r"drain\|railhead: ")

    cluster.shell("scontrol reboot ASAP nextstate=RESUME node1")
    cluster.await_state(r"idle\|")
    assert cluster.shell(job).returncode != 0
    cluster.await_state(r"drain\|railhead: ")
    assert not (cluster.work / "ran").exists()
