# SPDX-License-Identifier: GPL-2.0-or-later
"""The parts as CSV, and the facts that only they need."""
import csv
import io
import re

import pytest

from machines import shapes, tools
from machines.model import bond

from .recorded_node import cabled, labelled
from .slurm_node import SlurmNode


def inventory(railhead, source):
    text = railhead.text("export", source, None, "inventory")
    return {row["address"]: row for row in csv.DictReader(io.StringIO(text))}


def test_row_for_each_gpu_and_card_from_a_tree_a_report_and_lspci(railhead):
    machine = labelled(shapes.dual_port_rails())
    tree, rail = railhead.tree(machine), machine.rails[0]
    rows = inventory(railhead, tree)
    assert {address for address, row in rows.items() if row["kind"] != "nvswitch"} == {
        device.card[0].address for device in machine.gpus + machine.rails + machine.storage}
    assert [rows[rail.address][column] for column in ("host", "part", "revision", "serial",
                                                      "firmware", "guid")] == [
        "node01", "MCX75310AAS-NEAT", "AB", rail.vpd["SN"], "28.39.1002", "0200:0000:0000:0001"]
    assert inventory(railhead, railhead.check(tree))[rail.address] == rows[rail.address]
    pasted = inventory(railhead, tools.lspci(tree, "-D", "-vvv"))[rail.address]
    for column in ("model", "part", "revision", "serial"):
        assert pasted[column] == rows[rail.address][column]


def test_halves_of_a_card_are_one_row(railhead):
    machine = shapes.pcie_cards()
    first, second = machine.rails
    second.vpd = first.vpd
    assert [address for address, row in inventory(railhead, machine).items()
            if row["kind"] == "nic"] == [first.address]


def test_real_lspci_text_has_every_card(railhead, corpus):
    (path,) = corpus.glob("lspci/dell-xe9680*vvv*.txt")
    cards = [row for row in inventory(railhead, path).values() if row["serial"]]
    assert {row["serial"] for row in cards} == set(
        re.findall(r"Serial number: (MT\w+)", path.read_text()))
    assert sum(row["part"] == "MCX75310AAS-NEAT" for row in cards) == 8


@pytest.mark.parametrize("text, cell", [
    ("=1+1", "'=1+1"), ("@SUM(A1)", "'@SUM(A1)"), ("-2", "'-2"), ('+a,"b"', "'+a,\"b\""),
    ("x; =1+1", "x;' =1+1"), ("MT-1=2", "MT-1=2")])
def test_no_cell_becomes_a_formula(railhead, text, cell):
    machine = shapes.pcie_cards()
    machine.rails[0].vpd["PN"] = machine.hostname = text
    row = inventory(railhead, machine)[machine.rails[0].address]
    assert (row["part"], row["host"]) == (cell, cell)


def test_hwloc_has_the_addresses_and_the_chassis(railhead):
    machine = labelled(shapes.pcie_cards())
    tree, rail = railhead.tree(machine), machine.rails[0]
    ours, theirs = railhead.check(tree), railhead.check(tools.hwloc_xml(tree))
    for report in (ours, theirs):
        assert [report.host[fact] for fact in ("serial", "chassis_serial", "bios_version")] == [
            "7XK2Q04", "CH-0815", "2.4.4"]
    assert theirs.nic(rail.address)["guid"] == ours.nic(rail.address)["guid"]


def test_member_of_a_bond_has_its_own_mac(railhead, machine):
    first, second = machine.storage[0].card
    bond([first, second])
    second.files[f"net/{second.netdev}/bonding_slave/perm_hwaddr"] = "02:11:22:33:44:55"
    report, rail = railhead.check(machine), machine.rails[0]
    assert report.nic(second.address)["mac"] == "02:11:22:33:44:55"
    assert report.nic(rail.address)["mac"] == f"02:00:00:00:00:{rail.index:02x}"


def test_prolog_reads_none_of_these(railhead):
    node = SlurmNode(railhead)
    for command, reads in (("slurm-prolog", False), ("slurm-health", True)):
        node.run(command, arguments=["--verbose"])
        assert ("hardware_address" in node.result.err, "chassis" in node.result.err) == (
            reads, reads)


def test_cable_module_has_a_row_behind_its_card(railhead, small):
    rail = shapes.pcie_cards().rails[0]
    lines = railhead.text("export", cabled(railhead.check(small), rail), None, "inventory")
    assert [(row["kind"], row["part"], row["serial"]) for row in csv.DictReader(io.StringIO(lines))
            if row["address"] == rail.address] == [
        ("nic", "", rail.vpd["SN"]), ("cable", "MMA4Z00-NS400", "MT2329FT05511")]
