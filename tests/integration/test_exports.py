# SPDX-License-Identifier: GPL-2.0-or-later
"""What railhead exports, before the programs that it is for: promtool, slurmd and Graphviz."""
import os
import re
import shutil
import subprocess

import pytest

from cli.busy_links import busy_report
from cli.test_device_text import AWKWARD, labelled
from machines import shapes
from machines.cpus import replace_cpus
from machines.example import example_node
from machines.host_files import nvidia_information

from harness import BINARY, HERE, REPOSITORY, documented, run

RULES = REPOSITORY / "packaging/examples/prometheus-alerts.yml"
NODES = {"faulty": example_node, "guest": shapes.flat_guest, "cpu": shapes.cpu_node,
         "shared": shapes.pcie_cards, "quotes": lambda: labelled(AWKWARD["quotes"], rename=True),
         "bytes": lambda: labelled(AWKWARD["not UTF-8"], rename=True)}
SLURM_CONF = """ClusterName=lab
SlurmctldHost=node1(127.0.0.1)
SlurmdSpoolDir={work}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
GresTypes=gpu
NodeName=node1 NodeAddr=127.0.0.1 Sockets=2 CoresPerSocket=6 ThreadsPerCore=2 Gres=gpu:l40s:4
PartitionName=p Nodes=node1
"""
# slurmd's own hwloc reads the made-up CPUs, and the device files exist only in this namespace.
SLURMD = """hostname node1
mount -t tmpfs tmpfs /dev
mknod /dev/null c 1 3
for minor in 0 1 2 3; do mknod /dev/nvidia$minor c 195 $minor; done
HWLOC_FSROOT=$1 HWLOC_COMPONENTS=linux,stop slurmd -G -f $2/slurm.conf
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}: make deps-all")


def quietly(text, *argv):
    done = subprocess.run(argv, input=text, text=True, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@needs("promtool")
@pytest.mark.parametrize("node", NODES)
def test_promtool_finds_nothing_in_the_metrics(railhead, node):
    text = railhead.text("export", NODES[node](), None, "prometheus")
    assert "railhead_verdict{" in text
    assert quietly(text, "promtool", "check", "metrics") == ""


@needs("promtool")
def test_example_alerts_fire_when_they_should():
    assert "SUCCESS" in run("promtool", "check", "rules", "--lint-fatal", RULES)
    assert "SUCCESS" in run("promtool", "test", "rules", HERE / "alert-cases.yml")


def test_manual_and_alerts_name_the_metrics_that_exist(railhead):
    machine = example_node()
    report = busy_report(railhead.check(machine))
    report.function(machine.gpus[0]).update(
        vbios="96.00.74.00.01", recovery_action=0, uncorrected_errors=0, remapped_rows=0,
        clock_reasons="0x0001", nvlinks_up=18, fabric_state=3, fabric_status=0)
    text = railhead.text("export", report, None, "prometheus")
    if shutil.which("promtool"):
        assert quietly(text, "promtool", "check", "metrics") == ""
    exported = set(re.findall(r"# TYPE (\w+)", text))
    manual = (REPOSITORY / "docs/export.md").read_text()
    assert set(re.findall(r"railhead_\w+", manual)) == exported
    assert set(re.findall(r"railhead_\w+", RULES.read_text())) <= exported
    [policy] = documented("export.md", "prometheus", "conf")
    assert "valid" in railhead.output("validate", "--policy", railhead.file(policy))


@needs("slurmd")
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, for namespaces")
@pytest.mark.parametrize("minors", [(0, 1, 2, 3), (3, 2, 0, 1)])
def test_slurmd_takes_the_lines_and_numbers_gpus_in_bus_order(railhead, tmp_path, minors):
    machine = shapes.pcie_cards()
    for gpu, minor in zip(machine.gpus, minors):
        machine.files.update(nvidia_information(gpu, minor))
    tree = replace_cpus(railhead.tree(machine), cores=6, threads=2, interleaved=True)
    (tmp_path / "gres.conf").write_text(railhead.output("export", "gres", "--root", tree))
    (tmp_path / "slurm.conf").write_text(SLURM_CONF.format(work=tmp_path))
    (tmp_path / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    log = run("unshare", "--mount", "--net", "--uts", "sh", "-ec", SLURMD, "sh", tree, tmp_path)
    assert not re.search("error|warning|fatal", log, re.I), log
    assert re.findall(r"File=/dev/nvidia(\d) Cores=(\S+) CoreCnt=24", log) == [
        (str(minor), cores) for minor, cores in zip(minors, ["0-5", "0-5", "6-11", "6-11"])], log


@needs("dot")
@pytest.mark.parametrize("node", NODES)
def test_graphviz_draws_each_device_without_a_warning(railhead, node):
    machine = NODES[node]()
    picture = quietly(railhead.text("topo", machine, None, "--format", "dot"), "dot", "-Tsvg")
    for device in machine.gpus + machine.rails:
        assert re.search(f"<text[^>]*>{device.address}", picture)


@pytest.mark.parametrize("typed, offers", [("", "inventory nccl-env gres nfd prometheus"),
                                           ("g", "gres")])
def test_completion_offers_the_kinds(typed, offers):
    script = """source packaging/completion/railhead.bash; COMP_WORDS=("$0" export "$1")
        COMP_CWORD=2; _railhead "$0" "$1" export; echo "${COMPREPLY[@]}" """
    assert run("bash", "-c", script, BINARY, typed).strip() == offers
