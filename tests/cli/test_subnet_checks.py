# SPDX-License-Identifier: GPL-2.0-or-later
"""Partitions, and what is made of the subnet's answers. The asking is in tests/integration."""
import pytest

from machines import shapes

from .report import fail, warn

PARTITION = "infiniband = { pkeys = [ 0x8012 ]; };"
SHARP = "infiniband = { sharp = true; };"


@pytest.fixture
def machine():
    return shapes.hgx_h200()


def give_pkeys(rail, *pkeys):
    for index, pkey in enumerate(pkeys):
        rail.files[f"infiniband/{rail.rdma}/ports/1/pkeys/{index}"] = f"{pkey:#06x}"


@pytest.mark.parametrize("wanted, table, words", [
    (0x8012, [0x7fff, 0, 0, 0x8012], None),
    (0x0012, [0x7fff, 0x8012], None),
    (0x0012, [0x0012], None),
    (0x8012, [*range(0x8100, 0x817f), 0x8012], None),
    (0x8012, [0x7fff, 0x0012], "limited member"),
    (0x8012, [0xffff, 0x8120, 0], "0x8012"),
    (0x8012, range(0x8100, 0x8180), "0x8012"),
], ids=["after-a-hole", "full-for-limited", "limited", "last-of-128", "only-limited", "other",
        "128"])
def test_rail_must_be_in_the_partition(railhead, machine, wanted, table, words):
    *others, rail = machine.rails
    for other in others:
        give_pkeys(other, 0x8012)
    give_pkeys(rail, *table)
    report = railhead.check(machine, f"infiniband = {{ pkeys = [ {wanted:#x} ]; }};")
    assert report.problems == ([fail("ib.pkey", rail)] if words else [])
    assert not words or words in report.words("ib.pkey", rail)
    assert railhead.check(report).findings == report.findings


def test_key_that_was_never_sought_is_not_judged_from_a_report(railhead, machine):
    for rail in machine.rails:
        give_pkeys(rail, 0x8012, 0x8013)
    report = railhead.check(machine, PARTITION)
    assert report.statuses("ib.pkey") == {"pass"}
    assert railhead.check(report, PARTITION.replace("12", "13")).statuses("ib.pkey") == {"skip"}


def test_port_that_is_down_has_one_finding_and_ethernet_has_none(railhead, machine, healthy):
    for rail in machine.rails[1:]:
        give_pkeys(rail, 0x8012)
    machine.rails[0].ports[0].down()
    assert railhead.check(machine, PARTITION).problems == [fail("port.state", machine.rails[0])]
    assert railhead.check(healthy, PARTITION).statuses("ib.pkey") == {"skip"}


@pytest.mark.parametrize("value, words", [
    ("0x8012", "list"), ('[ "0x8012" ]', "number"), ("[ 0x10000 ]", "range"), ("[ 0 ]", "range"),
    ("[ 0x8000 ]", "not a partition key"), (str(list(range(1, 34))), "limit")])
def test_bad_partition_keys_are_refused(railhead, value, words):
    policy = railhead.file(f"infiniband = {{ pkeys = {value}; }};")
    assert words in railhead.refusal("validate", "--policy", policy)


def test_init_keeps_what_the_policy_asks_of_the_subnet(railhead, machine):
    for rail in machine.rails:
        give_pkeys(rail, 0x8012)
    pinned = railhead.text("init", machine, "infiniband = { pkeys = [ 0x8012 ]; sharp = true; };")
    assert "pkeys = [ 0x8012 ]; sharp = true;" in pinned


def test_capture_cannot_ask_and_is_ready(railhead, machine):
    report = railhead.check(machine, SHARP)
    assert (report.verdict, report.statuses("ib.sm"), report.statuses("ib.sharp")) == \
        ("ready", {"skip"}, {"skip"})
    assert not any(finding["check"].startswith("accept.") for finding in report.findings)


@pytest.mark.parametrize("facts, problem", [
    ({"master_sm": None}, lambda rail: warn("ib.sm", rail)),
    ({"sharp": False}, lambda rail: fail("ib.sharp", rail)),
    ({"sharp": {"unreadable": "timed out", "errno": 110}}, lambda rail: warn("ib.sharp", rail)),
])
def test_rail_on_a_subnet_of_its_own_is_named(railhead, machine, facts, problem):
    report = railhead.check(machine, SHARP)
    for rail in machine.rails:
        report.nic(rail).update(master_sm="0x0002c90300000001", sm_lid=1, sharp=True)
    del report.nic(machine.rails[3])["sharp"]
    report.nic(machine.rails[3]).update(facts)
    assert railhead.check(report).problems == [problem(machine.rails[3])]
