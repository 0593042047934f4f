# SPDX-License-Identifier: GPL-2.0-or-later
"""What `evidence` gives a vendor."""
import copy
import json

import pytest

from machines import shapes

from .kernel_log import mlx5, xid
from .recorded_node import RecordedNode, cabled


@pytest.fixture
def node(railhead):
    node = RecordedNode(railhead)
    node.check()
    return node


def test_ticket_has_the_node_the_part_the_fault_and_its_past(node):
    sound, rail = node.machine.rails
    for width in (8, None, 8):
        rail.train(width=width)
        node.check()
    node.reboot()
    node.check()
    rail.aer["correctable"] = 18204
    rail.parent.aer["correctable"] = 7
    text = node.evidence()
    for words in ("serial 7XK2Q04", "CH-0815", "BIOS 2.4.4", node.machine.product,
                  node.machine.kernel, f"rail 1 ({rail.rdma}, {rail.address}",
                  f"part MCX75310AAS-NEAT, revision AB, serial {rail.vpd['SN']}",
                  "firmware 28.39.1002", "GUID 0200:", "FAIL pcie.link", "First seen",
                  "found 2 times", "1 boot since", "corrected PCIe errors: 18204 in all",
                  "bridge above, corrected PCIe errors: 7 in all", "No longer found: pcie.link"):
        assert words in text
    assert sound.vpd["SN"] not in text


def test_device_that_has_gone_is_found_by_each_of_its_names(railhead, node):
    rail = node.machine.rails[1]
    names = [rail.rdma, rail.netdev, rail.address[5:].upper(), rail.vpd["SN"].lower(), "rail 1"]
    rail.unplug()
    node.reboot()
    node.check()
    for arguments in [[]] + [[name] for name in names]:
        ticket = json.loads(railhead.output("evidence", *node.options, *arguments, "--json"))
        (device,) = ticket["devices"]
        assert device["facts"]["serial"] == rail.vpd["SN"]
        assert device["facts"]["firmware"] == "28.39.1002"
        assert "missing from the PCI bus" in device["lines"]["fault"][0]
    assert "mlx5_77" in railhead.refusal("evidence", *node.options, "mlx5_77")


def test_dead_card_keeps_its_serial_number_and_nothing_is_written(node):
    rail = node.machine.rails[0]
    rail.dead = True
    before = {path: path.stat().st_mtime_ns for path in node.state_dir.iterdir()}
    text = node.evidence(rail.address)
    assert rail.vpd["SN"] in text and "does not answer" in text
    assert "driver mlx5_core (the last that was known)" in text
    assert {path: path.stat().st_mtime_ns for path in node.state_dir.iterdir()} == before


def test_name_that_has_passed_to_another_gpu_gives_both(railhead, node):
    lost, heir = node.machine.gpus[1:3]
    lost.unplug()
    node.check()
    ticket = json.loads(railhead.output("evidence", *node.options, "gpu1", "--json"))
    assert [(device["facts"]["address"], "gone" in device["facts"])
            for device in ticket["devices"]] == [(lost.address, True), (heir.address, False)]


def test_replaced_card_is_found_only_by_its_serial_number(node):
    rail = node.machine.rails[0]
    old, rail.vpd["SN"] = rail.vpd["SN"], "MT9999NEW"
    node.check()
    assert "has been replaced" in node.evidence(old)
    assert "has been replaced" not in node.evidence(rail.address)
    assert "No GPU or card has a fault" in node.evidence()


def test_report_is_enough(railhead, small):
    rail = shapes.pcie_cards().rails[0]
    text = railhead.text("evidence", railhead.check(small), None, rail.rdma)
    assert rail.vpd["SN"] in text and "None is found now" in text


def test_cable_and_switch_are_told_and_outlast_their_link(railhead, small):
    rail, state = shapes.pcie_cards().rails[0], ["--state-dir", railhead.path("state")]
    rises = {"value": 96, "rise": 1, "seconds": 600,
             "hour": {"rise": 5, "seconds": 3600, "spells": 3},
             "day": {"rise": 90, "seconds": 86400, "spells": 20}}
    report = cabled(railhead.check(small), rail, neighbour_age=300, link_downed=rises)
    railhead.check(report, None, *state)
    text = " ".join(railhead.text("evidence", report, None, *state, rail.rdma).split())
    for words in ("NVIDIA, part MMA4Z00-NS400, serial MT2329FT05511 its", "receive -1.2, 0.0 dBm",
                  "51.2 C", "su1-leaf1, port swp5", "as read 5 min ago",
                  "link_downed: 96 in all, 1 in the last 10 min, 5 in the last 60 min, "
                  "90 in the last 24 h"):
        assert words in text
    text = " ".join(railhead.text("evidence", small, None, *state, "MT2329FT05511").split())
    assert "port swp5, ID b0:cf:0e:00:00:01 (the last that was known)" in text


def test_gpu_has_its_kernel_lines_and_its_numbers_outlast_it(railhead):
    machine, state = shapes.pcie_cards(), ["--state-dir", railhead.path("state")]
    gpu = machine.gpus[2]
    machine.files["dev/kmsg"] = f"4,0,1,-;{xid(gpu, 79)}"
    report = railhead.check(machine)
    report.function(gpu).update(gpu_serial="1654922000001", vbios="96.00.74", remapped_rows=3,
                                remap_failed=False, gpu_module=2, nvlinks_down=[4, 5])
    railhead.check(report, None, *state)
    (device,) = json.loads(railhead.text("evidence", report, None, *state, "--json"))["devices"]
    assert "gpu.xid" in device["lines"]["fault"][0] and "Xid" in device["lines"]["kernel"][0]
    assert device["lines"]["health"] == [
        "memory rows remapped to spares: 3", "a remapping has failed: no",
        "NVLinks not up: link 4, link 5"]
    assert device["lines"]["device"][1] == "module 2 on the baseboard"
    assert ",1654922000001,96.00.74," in railhead.text("export", report, None, "inventory")
    gpu.unplug()
    text = railhead.text("evidence", machine, None, *state, "1654922000001")
    assert "VBIOS 96.00.74" in text and "missing from the PCI bus" in text


@pytest.mark.parametrize("is_checked", (False, True))
def test_device_that_has_gone_keeps_its_counters_and_kernel_lines(node, is_checked):
    rail, other = node.machine.rails
    rail.aer["correctable"], other.aer["correctable"] = 18204, 555
    node.check()
    node.machine.files["dev/kmsg"] = "".join(
        f"3,{index},1,-;{mlx5(nic, 'poll_health:1:(pid 0): Fatal error 1 detected')}\n"
        for index, nic in enumerate((rail, other)))
    rail.unplug()
    if is_checked:
        node.check()
        node.reboot()
        node.machine.files["dev/kmsg"] = ""
        node.check()
    text = node.evidence(rail.address)
    assert "PCIe errors: 18204" in text and f"{rail.address}: poll_health" in text
    assert "PCIe errors: 555" not in text and f"{other.address}: poll_health" not in text


def test_device_that_is_back_and_goes_again_has_its_new_counters(node):
    for count in (11, 22):
        node.machine.rails[0].aer["correctable"] = count
        node.check()
        whole = copy.deepcopy(node.machine)
        node.machine.rails[0].unplug()
        node.check()
        assert f"corrected PCIe errors: {count}" in node.evidence()
        node.machine = whole
        node.reboot()
