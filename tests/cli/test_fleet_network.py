# SPDX-License-Identifier: GPL-2.0-or-later
"""What only the fleet shows of the network: a dead leaf, addresses, and a job's slow rails."""
import pytest

from machines import shapes

from .fleets import aligned, causes, clones, compare, fleet_of, nics, save, wired, without_link


@pytest.mark.parametrize("down, message", (
    (4, "rail 3 is down on 4 of the 4 nodes of group 1"),
    (3, "3 of the 4 rails that belong on leaf3 are down")))
def test_one_rail_down_on_a_group_points_to_its_leaf(railhead, down, message):
    reports = wired(aligned([4, 4], 4))
    for report in reports[:down]:
        without_link(report, 3)
    without_link(reports[0], 1)
    without_link(reports[6], 3)
    leaf, cables = fleet_of(railhead, reports)["causes"]
    assert (leaf["message"], leaf["hostlist"]) == (message, f"gpu[001-00{down}]")
    assert "leaf switch" in leaf["advice"]
    assert (cables["hostlist"], cables["findings"], cables["message"]) == (
        "gpu[001,007]", 2, reports[0]["rails"][1]["nic"] + " is bad")


@pytest.mark.parametrize("down, facts, is_leaf", (
    (8, {}, True), (3, {}, False), (8, {"admin_up": False}, False)))
def test_a_dead_leaf_where_no_switch_is_known(railhead, down, facts, is_leaf):
    reports = wired([[None] * 2] * 16)
    for report in reports[:down]:
        nics(without_link(report, 1))[1].update(facts)
    cause, = fleet_of(railhead, reports)["causes"]
    assert ("leaf switch" in cause["advice"]) == is_leaf


DESIGNS = {
    "a rail": lambda node, rail: f"10.0.{rail}.0/24",
    "a leaf": lambda node, rail: f"10.{node // 6}.{rail}.0/24",
    "two rails": lambda node, rail: f"10.0.{rail // 2}.0/24",
    "a link": lambda node, rail: f"10.0.{rail}.{2 * node}/31",
    "all": lambda node, rail: "10.0.0.0/16",
}


def in_subnets(design, switches):
    reports = wired(aligned([6, 1], 4) if switches else [[None] * 4] * 7)
    for node, report in enumerate(reports):
        for rail, nic in enumerate(nics(report)):
            nic["subnet"] = DESIGNS[design](node, rail)
    return reports


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("switches", (True, False))
def test_no_design_of_subnets_raises_an_alarm(railhead, design, switches):
    assert fleet_of(railhead, in_subnets(design, switches))["causes"] == []


@pytest.mark.parametrize("switches", (True, False))
def test_rails_in_the_wrong_subnet(railhead, switches):
    reports = in_subnets("a leaf", switches)
    one, other = nics(reports[1])[2:]
    one["subnet"], other["subnet"] = other["subnet"], one["subnet"]
    nics(reports[4])[0]["subnet"] = "10.99.0.0/24"
    fleet = fleet_of(railhead, reports)
    assert (causes(fleet), fleet["causes"][0]["findings"]) == ({"fleet.subnet": "gpu[002,005]"}, 3)


def rise(count):
    return {"value": 10**12, "rise": count, "seconds": 600}


def test_a_jobs_rails_are_ranked(railhead):
    reports = wired(aligned([4], 2))
    nics(reports[0])[0]["wire_crc_errors"] = nics(reports[0])[0]["crc_errors"] = rise(6)
    nics(reports[0])[1]["packet_seq_err"] = rise(0)
    nics(reports[1])[1]["packet_seq_err"] = rise(600 * 840)
    nics(reports[2])[0]["paused_us"] = rise(150 * 10**6)
    nics(reports[2])[1]["symbol_error"] = 20000
    reports[2]["facts"]["host"]["uptime"] = 1000
    nics(reports[3])[0]["pausing_us"] = rise(500 * 10**6)
    arguments = save(railhead, reports), "--hosts", "gpu[001-003]"
    fleet = compare(railhead, *arguments)
    assert [(row["host"], row["rail"], row["errors_per_second"], row["losses_per_second"],
             row["paused_share"], row["since_boot"]) for row in fleet["ranking"]] == [
        ("gpu003", 0, 0, 0, 0.25, False), ("gpu002", 1, 0, 840, 0, False),
        ("gpu003", 1, 20, 0, 0, True), ("gpu001", 0, 0.01, 0, 0, False)]
    assert "1. gpu003 rail 0 on leaf0 port 3: paused 25.0% of the time\n" in \
        railhead.output("fleet", *arguments)


@pytest.mark.parametrize("link_type", ("infiniband", "ethernet"))
def test_a_dead_leaf_as_each_kind_of_port_shows_it(railhead, link_type):
    machine = shapes.hgx_h100(link_type=link_type)
    machine.rails[3].ports[0].down()
    cause, = fleet_of(railhead, clones(railhead.check(machine).json, 3))["causes"]
    assert cause["message"] == "rail 3 is down on 3 nodes"


def addressed(*nodes):
    reports = wired([[None] * 2] * len(nodes))
    for report, addresses in zip(reports, nodes):
        for nic, text in zip(nics(report), addresses):
            nic["addresses"] = text
    return reports


def test_one_address_on_two_nodes(railhead):
    fleet = fleet_of(railhead, addressed(
        ("10.0.0.1/24", "10.0.1.1/24 fd00::1/64"), ("10.0.0.11/24", "10.0.1.2/24 169.254.0.1/16"),
        ("10.0.0.3/24 fd00::1/48", "10.0.1.3/24 169.254.0.1/16"), ("10.0.0.4/24", "10.0.0.4/24")))
    assert (fleet["verdict"], causes(fleet)) == ("not-ready", {"fleet.address": "gpu[001,003]"})
    assert fleet["causes"][0]["message"] == \
        "rail 1 has the address fd00::1, and so has gpu003 rail 0"


@pytest.mark.parametrize("boot_id, found", (("a", {}), ("b", {"fleet.address": "gpu[001-002]"})))
def test_a_renamed_node_does_not_clash_with_itself(railhead, healthy, boot_id, found):
    one, other = clones(railhead.check(healthy).json, 2)
    one["boot_id"], other["boot_id"] = "a", boot_id
    assert causes(fleet_of(railhead, [one, other])) == found
