# SPDX-License-Identifier: GPL-2.0-or-later
"""What `diff` shows, and what it leaves out."""
import json

import pytest

from machines import UNREADABLE, shapes

from .recorded_node import RecordedNode, cabled, labelled


def saved(railhead, source, policy=None):
    return railhead.file(json.dumps(railhead.check(source, policy).json))


def changes(railhead, *arguments):
    found = json.loads(railhead.output("diff", *arguments, "--json"))["changes"]
    return {(change["subject"], change["fact"]): (change["from"], change["to"]) for change in found}


def another_node(shape=shapes.pcie_cards):
    machine = shape().finish(seed=3)
    machine.hostname = "node02"
    for nic in machine.rails:
        nic.vpd["SN"] += "B"
    return machine


@pytest.fixture
def before(railhead, small):
    return saved(railhead, small)


def test_reboot_clock_and_counters_are_no_change(railhead):
    node, old, new = RecordedNode(railhead), railhead.path("old"), railhead.path("new")
    node.check()
    node.check("--report", old)
    node.reboot()
    node.machine.processes.append("slurmstepd")
    node.check()
    node.machine.rails[0].aer["correctable"] += 3
    node.check("--report", new)
    assert changes(railhead, old, new, "--all") == {}
    assert "Nothing that matters differs" in railhead.output("diff", old, new)


def test_one_node_shows_each_cause_once_with_its_finding(railhead, before):
    machine = shapes.pcie_cards()
    first, second = machine.rails
    machine.kernel = "6.11.0"
    first.train(width=8)
    serial, second.vpd["SN"] = second.vpd["SN"], "MT9999NEW"
    after = saved(railhead, machine)
    assert changes(railhead, before, after) == {
        ("node", "verdict"): ("ready", "not-ready"),
        ("node", "kernel"): ("6.8.0-60-generic", "6.11.0"),
        (first.address, "pcie.link"): ("pass", "fail"),
        (first.address, "width"): (16, 8),
        (second.address, "serial"): (serial, "MT9999NEW")}
    assert [first.address, "rail", "0", "width", "16", "8"] in map(
        str.split, railhead.output("diff", before, after).splitlines())


def test_device_that_goes_or_comes_is_one_change(railhead, before):
    machine = shapes.pcie_cards()
    rail = machine.rails[0]
    rail.unplug()
    after = saved(railhead, machine)
    found = changes(railhead, before, after)
    assert [key for key in found if key[0] == rail.address] == [(rail.address, "present")]
    was, now = found[rail.address, "present"]
    assert rail.vpd["SN"] in was and now is None
    assert changes(railhead, after, before)[rail.address, "present"] == (None, was)


def test_two_nodes_match_by_number_and_hide_names_unless_asked(railhead, before):
    machine = another_node()
    assert changes(railhead, before, saved(railhead, machine)) == {}
    machine.rails[1].mtu = 8000
    other = saved(railhead, machine)
    assert changes(railhead, before, other) == {("rail 1", "mtu"): (9000, 8000)}
    assert {("node", "name"), ("rail 1", "serial"), ("rail 0", "rdma")} <= set(
        changes(railhead, before, other, "--all"))


def test_rails_behind_a_lost_gpu_and_rail_keep_their_partners(railhead, healthy, machine):
    machine.hostname = "node02"
    machine.gpus[2].unplug()
    machine.rails[2].unplug()
    machine.rails[6].mtu = 8000
    found = changes(railhead, healthy, railhead.tree(machine))
    assert {key for key in found if "." not in key[1] and key[0] != "node"} == {
        ("GPU2", "present"), ("rail 2", "present"), ("rail 6", "mtu")}


def test_counter_shows_when_its_pace_has_changed(railhead, small):
    rail, paths = shapes.pcie_cards().rails[0], []
    report = railhead.check(small)
    for rise in (0, 1000, 2000):
        report.nic(rail.address)["symbol_error"] = {"value": 5000, "rise": rise, "seconds": 600}
        paths.append(railhead.file(json.dumps(report.json)))
    assert changes(railhead, *paths[:2])[rail.address, "symbol_error"] == (0, 6000)
    assert changes(railhead, *paths[1:]) == {}


def test_fact_that_broke_is_a_change_and_one_that_was_not_read_is_none(railhead, before):
    machine = labelled(shapes.pcie_cards())
    rail = machine.rails[0]
    rail.files[f"infiniband/{rail.rdma}/fw_ver"] = UNREADABLE
    found = changes(railhead, before, saved(railhead, machine))
    assert "unreadable" in found[rail.address, "firmware"][1]
    assert not {"serial", "bios_version", "part_number"} & {fact for _, fact in found}


def test_policies_are_compared(railhead, small, before):
    policy = "gpus = { count = 4; };"
    assert changes(railhead, before, saved(railhead, small, policy)) == {
        ("node", "policy"): ("", policy)}


def test_bad_operand_is_named(railhead, before):
    assert "OLD NEW" in railhead.refusal("diff", before)
    assert "nowhere" in railhead.refusal("diff", before, "nowhere")
    cut = railhead.file(before.read_bytes()[:900])
    assert cut.name in railhead.refusal("diff", cut, before)


def test_cable_is_compared_by_what_it_is_and_not_by_its_readings(railhead, small):
    rail = shapes.pcie_cards().rails[0]
    old = cabled(railhead.check(small), rail, module_age=3)
    new = cabled(railhead.check(small), rail, "MT2", module_age=50, module_temperature=53000,
                 module_rx_power=[7000, 9000])
    assert changes(railhead, *(railhead.file(json.dumps(each.json)) for each in (old, new))) == {
        (rail.address, "module_serial"): ("MT2329FT05511", "MT2")}


@pytest.mark.parametrize("old, new, same_cards, same_node", [
    ("gpu1.east", "gpu1.west", False, False), ("10.0.0.1", "10.0.0.2", False, False),
    ("gpu1", "GPU1.east", False, True), ("gpu1.localdomain", "gpu1.east", True, True)])
def test_cards_decide_for_one_name_in_two_domains(railhead, old, new, same_cards, same_node):
    first = shapes.pcie_cards()
    second = shapes.pcie_cards() if same_cards else another_node()
    first.hostname, second.hostname = old, new
    found = railhead.output("diff", saved(railhead, first), saved(railhead, second), "--json")
    assert json.loads(found)["same_node"] is same_node
