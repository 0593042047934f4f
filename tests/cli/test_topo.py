# SPDX-License-Identifier: GPL-2.0-or-later
"""Faults in each rendering of `topo`, and the matrix beside nvidia-smi's."""
import json
import re
import shutil
import subprocess

import pytest

from machines import shapes
from machines.cpus import replace_cpus
from machines.devices import ACS_ISOLATE


@pytest.fixture
def spoilt():
    """A machine, and the marks that its devices have earned."""
    machine = shapes.pcie_cards()
    machine.rails[0].train(width=8)
    machine.gpus[2].parent.acs = ACS_ISOLATE
    machine.gpus[3].train(gen=1)
    machine.memlock = 65536
    return machine, {machine.rails[0].address: "FAIL", machine.gpus[2].parent.address: "FAIL",
                     machine.gpus[3].address: "WARN"}


def test_tree_marks_the_faulty_devices_and_then_says_why(railhead, spoilt):
    machine, marks = spoilt
    text = railhead.text("topo", machine)
    assert {address: mark for mark, address in re.findall(r"(?m)^(\w+) [ |]*[+`]- (\S+)", text)
            } == marks
    assert re.findall(r"(?m)^(?:FAIL|WARN) +([\w.]+):", text) == [
        "pcie.link", "pcie.acs", "host.memlock", "pcie.link"]


def test_healthy_tree_folds_switch_ports_and_keeps_their_slots(railhead, healthy, machine):
    text = railhead.text("topo", healthy)
    assert not re.search("FAIL|WARN|UNKNOWN", text)
    for device in machine.gpus + machine.rails:
        assert device.parent.address not in text
        assert re.search(f"{device.address} .* slot {device.parent.slot} ", text)
    assert re.search(f"{machine.empty_slots[0].address} .* empty", text)


def test_ordinary_user_is_told_once_what_went_unread(railhead, small):
    report, port = railhead.check(small), shapes.pcie_cards().gpus[0].parent
    report.function(port)["acs"] = {"unreadable": "", "errno": 13}
    assert re.search(f"UNKNOWN .*{port.address}", railhead.text("topo", report))
    report.host["privileged"] = False
    text = railhead.text("topo", report)
    assert "UNKNOWN" not in text and "need root" in text


def test_json_has_the_faults_of_check(railhead, spoilt):
    tree = railhead.tree(spoilt[0])
    faults = json.loads(railhead.text("topo", tree, None, "--json"))["faults"]
    assert len(faults) == 4
    assert faults == [finding for finding in railhead.check(tree).findings
                      if finding["status"] in ("warn", "fail")]


def test_dot_marks_the_same_devices(railhead, spoilt):
    machine, marks = spoilt
    text = railhead.text("topo", machine, None, "--format", "dot")
    assert dict(re.findall(r'(?m)^\t"(\S+)" \[label=.*\\n(FAIL|WARN) ', text)) == marks
    assert "FAIL host.memlock" in text


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("shape", [shapes.dual_port_rails, shapes.hgx_h100])
def test_dot_ties_a_gpu_to_rails_that_are_not_drawn_next_to_it(railhead, shape):
    machine = shape()
    text = railhead.text("topo", machine, None, "--format", "dot")
    drawn = subprocess.run(["dot", "-Tplain"], input=text, text=True, capture_output=True)
    assert (drawn.returncode, drawn.stderr) == (0, "")
    ties = re.findall(r'(?m)^edge "(\S+)" "(rails of \w+)" .* dashed ', drawn.stdout)
    assert all((rail, dict(ties)[gpu]) in ties for gpu, rail in machine.pairs)
    assert len(ties) == len(machine.pairs) + len(machine.gpus)


def test_alternating_cpus_are_given_with_a_stride(railhead):
    tree = replace_cpus(railhead.tree(shapes.pcie_cards()), cores=28, threads=2, interleaved=True)
    assert re.findall("CPUs (.*)", railhead.text("topo", tree)) == ["0-110:2", "1-111:2"]


def test_matrix_has_the_cells_of_nvidia_smi(railhead, corpus, scratch):
    subprocess.run(["tar", "-xf", corpus / "sysfs" / "dell-xe9680-8xh100.rebuilt.tar.gz", "-C",
                    scratch], check=True)
    ours = railhead.text("topo", scratch, None, "--format", "matrix")
    theirs = (corpus / "outputs" / "dell-xe9680-8xh100.nvidia-smi-topo-mp.txt").read_text()

    def comparable(text):
        """The rebuilt tree has other CPU numbers, and the legend is in our own words."""
        text = re.sub(r"\t[\d,-]+(\t\d\t\tN/A)", r"\tCPUS\1", text)
        return re.sub(" = .*", "", text).strip("\n")
    assert comparable(ours).startswith(comparable(theirs))


def test_dot_numbers_its_ties_and_has_a_key_to_every_colour(railhead, spoilt):
    text = railhead.text("topo", spoilt[0], None, "--format", "dot")
    assert re.findall(r'"rails of (\w+)" \[label="(.*?)"', text) == [
        ("GPU0", "rail 0"), ("GPU1", "rail 0"), ("GPU2", "rail 1"), ("GPU3", "rail 1")]
    assert 'label="PCIe switch' in text and 'label="switch' not in text
    assert "Legend" in text and "not a cable" in text
    assert set(re.findall(r'\\n", fillcolor="(.*?)"', text)) <= set(
        re.findall(r'bgcolor="(.*?)"', text))
