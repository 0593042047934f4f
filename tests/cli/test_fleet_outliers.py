# SPDX-License-Identifier: GPL-2.0-or-later
"""Causes and outliers: what is told once, and what is no difference at all."""
import random

import pytest

from machines import shapes

from .fleets import clone, clones, fleet_of, functions, host_name, nics, notes, save


@pytest.fixture
def node(railhead, healthy):
    return railhead.check(healthy).json


def outliers(fleet):
    return [(row["host"], row["fact"], row["found"], row["usual"]) for row in fleet["outliers"]]


def splits(fleet):
    return notes(fleet, "is split")


def measure(reports, mbps=390000, noise=0, **facts):
    rng = random.Random(1)
    for report in reports:
        for nic in nics(report):
            nic.update(traffic_sent=mbps + rng.randint(-noise, noise), traffic_latency=1800,
                       **{"traffic_memory": "gpu", **facts})
    return reports


def test_one_fault_on_different_devices_is_one_cause(railhead, node):
    reports = clones(node, 2, start=8)
    for index in (0, 1, 2, 4):
        machine = shapes.hgx_h100(seed=index + 1)
        for rail in machine.rails:
            rail.ip = f"10.0.{rail.index}.{100 + index}"
        machine.rails[index].train(width=8 >> index % 2)
        if index < 2:
            machine.rails[7 - index].ports[0].down()
        reports.append(clone(railhead.check(machine).json, host_name(index)))
    fleet = fleet_of(railhead, reports)
    assert [(row["verdict"], row["check"], row["hostlist"]) for row in fleet["causes"]] == [
        ("not-ready", "pcie.link", "gpu[001-003,005]"), ("not-ready", "port.state", "gpu[001-002]")]
    assert fleet["causes"][1]["hosts"] == ["gpu001", "gpu002"]


def test_faults_of_one_check_with_different_remedies_stay_apart(railhead):
    machines = [shapes.hgx_h200(), shapes.hgx_h200()]
    machines[0].rails[0].ports[0].down()
    machines[1].rails[0].ports[0].state = "2: INIT"
    fleet = fleet_of(railhead, [clone(railhead.check(machine).json, host_name(index))
                                for index, machine in enumerate(machines)])
    assert [row["check"] for row in fleet["causes"]] == ["port.state"] * 2


def test_a_verdict_without_a_finding_is_a_cause(railhead, node):
    node.update(verdict="not-ready", reason="the report has expired: it is 4000 s old")
    cause, = fleet_of(railhead, [node])["causes"]
    assert (cause["check"], cause["message"]) == ("report", node["reason"])


@pytest.mark.parametrize("shape", shapes.BARE_METAL + shapes.GUESTS)
def test_healthy_nodes_have_no_outlier(railhead, shape):
    fleet = fleet_of(railhead, [clone(railhead.check(shape(seed)).json, host_name(seed))
                                for seed in (1, 2, 3)])
    assert (fleet["outliers"], splits(fleet), notes(fleet, "Unlike")) == ([], [], [])


@pytest.mark.parametrize("fact, key, usual, odd, texts", (
    ("firmware", "firmware", "28.39.1002", "28.36.1010", ("28.36.1010", "28.39.1002")),
    ("mtu", "mtu", 9000, 4200, ("4200", "9000")),
    ("rdma_mtu", "rdma_mtu", 4096, 1024, ("1024", "4096")),
    ("rate", "speed", 400000, 200000, ("200 Gb/s", "400 Gb/s")),
    ("link_type", "link_type", "ethernet", "infiniband", ("infiniband", "ethernet")),
    ("pfc", "pfc", "0x0008", "0x0000", ("none", "3")),
    ("dscp_map", "dscp_map", [0] * 26 + [8], [], ("trust pcp", "trust dscp 26:3")),
    ("rdma_cm_tos", "rdma_cm_tos", 106, 0, ("0", "106")),
))
def test_an_odd_port_on_a_node_that_passes(railhead, node, fact, key, usual, odd, texts):
    for nic in nics(node):
        nic[key] = usual
    reports = clones(node, 5)
    nics(reports[3])[6][key] = odd
    fleet = fleet_of(railhead, reports)
    assert outliers(fleet) == [("gpu004", fact, *texts)]
    assert fleet["outliers"][0].items() >= {"subject": node["rails"][6]["nic"], "rail": 6}.items()
    assert fleet["verdict"] == "degraded"


@pytest.mark.parametrize("fact, key", (("kernel", "kernel"), ("gpu_driver", "nvidia_version")))
def test_odd_software(railhead, node, fact, key):
    reports = clones(node, 3)
    reports[0]["facts"]["host"][key] = "1.2.3"
    fleet = fleet_of(railhead, reports)
    assert outliers(fleet) == [("gpu001", fact, "1.2.3", node["facts"]["host"][key])]
    assert fleet["outliers"][0]["subject"] == "node"


def test_links_and_acs_but_not_an_idle_gpu(railhead, node, machine):
    machine.gpus[0].train(gen=1)
    machine.gpus[1].train(gen=1, width=8)
    machine.rails[2].train(gen=4)
    machine.rails[3].parent.acs = 0x1d
    fleet = fleet_of(railhead, clones(node, 3) + [clone(railhead.check(machine).json, "odd")])
    assert {(row["subject"], row["fact"], row["found"]) for row in fleet["outliers"]} == {
        (machine.gpus[1].address, "pcie_link", "Gen5 x8"),
        (machine.rails[2].address, "pcie_link", "Gen4 x16"),
        (machine.rails[3].parent.address, "acs", "0x001d")}


def test_an_even_split_is_told_once(railhead, node):
    reports = clones(node, 8)
    for nic in (nic for report in reports[4:] for nic in nics(report)):
        nic["firmware"] = "28.40.1000"
    fleet = fleet_of(railhead, reports)
    note, = splits(fleet)
    assert fleet["outliers"] == []
    assert f"{nics(node)[0]['firmware']} on gpu[001-004]" in note
    assert "28.40.1000 on gpu[005-008]" in note


@pytest.mark.parametrize("many, few, odd_hosts, split_count", (
    (6, 4, {"gpu007", "gpu008", "gpu009", "gpu010"}, 0), (7, 5, set(), 1)))
def test_the_usual_value_leads_by_three_to_two(railhead, node, many, few, odd_hosts, split_count):
    reports = clones(node, many + few)
    for nic in (nic for report in reports[many:] for nic in nics(report)):
        nic["firmware"] = "28.40.1000"
    fleet = fleet_of(railhead, reports)
    assert {row["host"] for row in fleet["outliers"]} == odd_hosts
    assert len(splits(fleet)) == split_count


def test_between_two_nodes_the_other_rails_decide(railhead, node):
    reports = clones(node, 2)
    nics(reports[1])[0]["mtu"] = 1500
    assert [row[:3] for row in outliers(fleet_of(railhead, reports))] == [("gpu002", "mtu", "1500")]


def test_a_rail_that_differs_on_every_node_is_the_design(railhead, node):
    functions(node, "nic")[7]["gen"] = 4
    fleet = fleet_of(railhead, clones(node, 4))
    assert (fleet["outliers"], splits(fleet)) == ([], [])


def test_unread_facts_are_no_outliers(railhead, node):
    reports = clones(node, 5)
    nics(reports[0])[0].update(firmware={"unreadable": "I/O error", "errno": 5}, mtu=None)
    del reports[1]["facts"]["host"]["kernel"]
    assert fleet_of(railhead, reports)["outliers"] == []


@pytest.mark.parametrize("unlike", ("platform", "product", "profile", "board", "model"))
def test_unlike_things_are_not_compared(railhead, node, unlike):
    reports = clones(node, 6)
    odd = reports[5]
    odd.update({"platform": {"platform": "hgx-h200"}, "profile": {"profile": 1}}.get(unlike, {}))
    if unlike == "product":
        odd["facts"]["host"]["product"] = "SYS-821GE"
    for function in functions(odd, "nic"):
        function["nic"]["firmware"] = "32.41.1000"
        if unlike in ("board", "model"):
            (function["nic"] if unlike == "board" else function)[unlike] = "another"
    fleet = fleet_of(railhead, reports)
    assert fleet["outliers"] == []
    note, = notes(fleet, "Unlike cards" if unlike in ("board", "model") else "no other node")
    assert "gpu006" in note


def test_bandwidth_is_held_against_the_median(railhead, node):
    reports = measure(clones(node, 8), noise=6000)
    nics(reports[2])[1]["traffic_sent"] = 355000
    nics(reports[4])[5]["traffic_received"] = 200000
    nics(reports[6])[0]["traffic_latency"] = 9000
    fleet = fleet_of(railhead, reports)
    assert [row[:3] for row in outliers(fleet)] == [
        ("gpu003", "bandwidth", "355.0 Gb/s"), ("gpu005", "bandwidth", "200.0 Gb/s"),
        ("gpu007", "latency", "9.00 us")]
    assert 387 < float(fleet["outliers"][0]["usual"].split()[0]) < 393


def test_figures_of_unlike_runs_are_not_compared(railhead, node):
    reports = (measure(clones(node, 8)) + measure(clones(node, 1, 8), 300000)
               + measure(clones(node, 1, 9), 300000, traffic_memory="host"))
    reports[8]["facts"]["host"]["traffic_peer"] = "gpu001"
    assert fleet_of(railhead, reports)["outliers"] == []


@pytest.mark.parametrize("slow", (5, 7))
def test_a_slow_half_is_told_once_and_hides_no_slower_rail(railhead, node, slow):
    reports = measure(clones(node, slow), 300000) + measure(clones(node, 10 - slow, slow))
    nics(reports[0])[0]["traffic_sent"] = 100000
    fleet = fleet_of(railhead, reports)
    assert outliers(fleet) == [("gpu001", "bandwidth", "100.0 Gb/s", "300.0 Gb/s")]
    assert f"about 300.0 Gb/s on gpu[001-00{slow}]" in splits(fleet)[0]


def test_strict_fails_on_outliers_and_warnings(railhead, node):
    plain, odd, warned = (clones(node, 3) for _ in range(3))
    odd[0]["facts"]["host"]["kernel"] = "5.15"
    warned[0]["verdict"] = "degraded"
    folders = [save(railhead, reports) for reports in (plain, odd, warned)]
    assert [railhead.run("fleet", folder).status for folder in folders] == [0, 0, 0]
    assert [railhead.run("fleet", "--strict", folder).status for folder in folders] == [0, 1, 1]


@pytest.mark.parametrize("spoil", (lambda rail: rail.train(width=8),
                                   lambda rail: setattr(rail.parent, "acs", 0x1d)))
def test_the_one_node_without_a_fault_is_no_outlier(railhead, node, machine, spoil):
    spoil(machine.rails[2])
    fleet = fleet_of(railhead, clones(railhead.check(machine).json, 5) + [clone(node, "good")])
    assert ([row["hostlist"] for row in fleet["causes"]], fleet["outliers"]) == (
        ["gpu[001-005]"], [])


def test_a_common_fault_hides_no_worse_one_and_no_other_fact(railhead, node, machine):
    machine.rails[2].train(width=8)
    reports = clones(railhead.check(machine).json, 5) + [clone(node, "old")]
    nics(reports[5])[2]["firmware"] = "28.1.1"
    machine.rails[2].train(width=4)
    fleet = fleet_of(railhead, reports + [clone(railhead.check(machine).json, "worse")])
    assert [row[:3] for row in outliers(fleet)] == [
        ("old", "firmware", "28.1.1"), ("worse", "pcie_link", "Gen5 x4")]


@pytest.mark.parametrize("fact", ("gpu_driver", "bandwidth"))
def test_a_split_fleet_is_degraded(railhead, node, fact):
    reports = measure(clones(node, 2))
    if fact == "bandwidth":
        measure(reports[:1], 300000)
    else:
        reports[0]["facts"]["host"]["nvidia_version"] = "1.2.3"
    fleet = fleet_of(railhead, reports)
    assert (fleet["verdict"], fleet["reason"]) == ("degraded", "2 nodes: 2 ready; 1 split fact")


def test_a_node_without_peermem_that_passes(railhead, node):
    reports = clones(node, 5)
    reports[0]["facts"]["modules"].update(nvidia_peermem=False)
    reports[1]["facts"]["modules"].update(nvidia_peermem=False, nv_peer_mem=True)
    assert outliers(fleet_of(railhead, reports)) == [("gpu001", "peermem", "not loaded", "loaded")]


@pytest.mark.parametrize("key, usual, odd, told", (
    ("payload", 256, 128, ("pcie_payload", "128", "256")),
    ("read_request", 4096, 512, ("pcie_read_request", "512", "4096")),
    ("relaxed_ordering", True, False, ("relaxed_ordering", "off", "on"))))
def test_a_node_whose_rails_are_all_tuned_otherwise(railhead, node, key, usual, odd, told):
    reports = clones(node, 3)
    for report, value in zip(reports, (usual, odd, usual)):
        for function in functions(report, "nic"):
            function[key] = value
    assert outliers(fleet_of(railhead, reports)) == [("gpu002", *told)] * 8
