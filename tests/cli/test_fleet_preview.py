# SPDX-License-Identifier: GPL-2.0-or-later
"""--policy: what a rollout would drain."""
import pytest

from .fleets import clones, compare, nics, notes, save, standings, with_fault

STRICTER = 'rails = { firmware = "28.39"; mtu = 9000; };'


@pytest.fixture
def reports(railhead, healthy):
    return clones(railhead.check(healthy).json, 4)


def test_the_preview_counts_nodes_by_check_and_agrees_with_check(railhead, reports):
    for report in reports[:2]:
        nics(report)[0]["firmware"] = "28.1.1"
    nics(reports[1])[3]["mtu"] = 4200
    with_fault(reports[1], "pcie.link")
    with_fault(reports[3], "port.rate")
    folder, policy = save(railhead, reports), railhead.file(STRICTER)
    fleet = compare(railhead, folder, "--policy", policy)
    assert standings(fleet) == ["not-ready", "not-ready", "ready", "ready"]
    assert fleet["nodes"][1]["reason"] == railhead.check(folder / "1.json", policy).json["reason"]
    assert fleet["preview"].items() >= {"would_drain": 2, "ready_today": 1,
                                        "hostlist": "gpu[001-002]"}.items()
    assert "would drain 2 of 4 nodes (1 not ready already): nic.firmware 2, port.mtu 1." in \
        railhead.run("fleet", folder, "--policy", policy).out


def test_each_node_gets_its_profile(railhead, reports):
    policy = railhead.file(
        'profiles = ( { match = { host = "gpu002"; }; gpus = { count = 9; }; } );')
    fleet = compare(railhead, save(railhead, reports[:2]), "--policy", policy)
    assert fleet["preview"]["checks"] == [
        {"check": "gpu.count", "hostlist": "gpu002", "hosts": ["gpu002"]}]


def test_what_the_reports_cannot_answer_is_said(railhead, reports):
    fleet = compare(railhead, save(railhead, reports[:1]), "--policy", railhead.file("roce = { };"))
    assert notes(fleet, "cannot judge all of roce.tos")


def test_a_broken_policy_is_refused(railhead):
    assert "mtuu" in railhead.refusal("fleet", "nowhere", "--policy",
                                      railhead.file("rails = { mtuu = 1; };"))
