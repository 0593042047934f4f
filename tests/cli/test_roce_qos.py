# SPDX-License-Identifier: GPL-2.0-or-later
"""Judging and planning trust, PFC, ECN and the type of service."""
import pytest

from machines import parts, shapes

from .qos import FACTORY, LOSSLESS, TUNED, dscp_map, ets, limits, mask, planned, with_qos
from .report import fail, unknown, warn

TWO_CLASSES = """
roce = { classes = ( { dscp = 10; priority = 0; use = [ "nccl" ]; },
                     { dscp = 26; priority = 5; use = [ "rdma_cm" ]; } );
         cnp_dscp = 46; };
"""


@pytest.fixture
def node(railhead, healthy):
    return with_qos(railhead.check(healthy), TUNED)


def test_tuned_node_passes_and_needs_no_change(railhead, node):
    report = railhead.plan(node, LOSSLESS)
    assert report.changes == []
    assert report.problems == []
    for check in ("roce.qos", "roce.ecn", "roce.tos"):
        assert report.statuses(check) == {"pass"}


@pytest.mark.parametrize("fact, value, check, setting", [
    ("dcbx", "0x000c", "roce.qos", "dcbx"),
    ("dscp_map", [0] * 64, "roce.qos", "dscp_map"),
    ("dscp_map", dscp_map({26: 0}), "roce.qos", "dscp_map"),
    ("tc_share", [90, 0, 0, 10, 0, 0, 0, 0], "roce.qos", "ets"),
    ("tc_max_rate", limits({3: 1000}), "roce.qos", "max_rate"),
    ("pfc", mask(), "roce.qos", "pfc"),
    ("pfc", mask(3, 4), "roce.qos", "pfc"),
    ("ecn_rp", mask(0, 1, 2), "roce.ecn", "ecn"),
    ("cnp_dscp", 4, "roce.ecn", "cnp_dscp"),
    ("cnp_priority", -1, "roce.ecn", "cnp_priority"),
    ("rdma_cm_tos", 0, "roce.tos", "rdma_cm_tos"),
    ("traffic_class", 0, "roce.tos", "traffic_class"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_one_wrong_setting_gives_one_finding_and_one_change(railhead, node, rail, fact, value,
                                                            check, setting):
    node.nic(rail)[fact] = value
    report = railhead.plan(node, LOSSLESS)
    assert report.problems == [fail(check, rail)]
    assert report.changes == [("roce", rail, setting, "planned")]


@pytest.mark.parametrize("facts, words, found", [
    ({"cnp_dscp": 0, "cnp_priority": -1},
     "sends congestion notifications with DSCP 0, at the priority of the data. "
     "The policy wants DSCP 48 and priority 6", "CNP DSCP 0; CNP priority copied"),
    ({"ecn_np": mask(), "ecn_rp": mask(), "cnp_priority": 2},
     "has ECN off, and sends congestion notifications at priority 2. "
     "The policy wants ECN on priority 3, and notifications with priority 6",
     "ECN none; CNP priority 2"),
], ids=["marking", "ecn"])
def test_wrong_ecn_is_told_in_words(railhead, node, rail, facts, words, found):
    node.nic(rail).update(facts)
    [finding] = [finding for finding in railhead.check(node, LOSSLESS).findings
                 if finding["status"] == "fail"]
    assert finding["message"].endswith(words)
    assert finding["found"] == found


def test_factory_node_is_planned_in_the_order_of_the_stages(railhead, node, rail):
    report = railhead.plan(with_qos(node, FACTORY, nccl_tc=None), LOSSLESS)
    changes = planned(report, rail)
    assert list(changes)[:6] == ["dcbx", "dscp_map", "ets", "pause", "pfc", "ecn"]
    assert (changes["pfc"]["from"], changes["pfc"]["to"]) == ("none", "3")
    assert {setting: changes[setting]["to"] for setting in (
        "cnp_dscp", "cnp_priority", "rdma_cm_tos", "traffic_class")} == {
        "cnp_dscp": "48", "cnp_priority": "6", "rdma_cm_tos": "106", "traffic_class": "106"}
    assert planned(report, "node")["nccl_tc"]["to"] == "106"
    assert {subject for _, subject, _, _ in report.changes} == report.rails | {"node"}


def test_without_a_roce_section_qos_is_left_alone(railhead, node):
    report = railhead.plan(with_qos(node, FACTORY, nccl_tc=None), "")
    assert report.changes == []
    assert report.problems == []


def test_without_a_roce_section_rails_that_disagree_warn(railhead, node, rail):
    node.nic(rail)["pfc"] = mask()
    assert railhead.check(node, "").problems == [warn("roce.qos", rail)]


def test_unreadable_setting_is_no_pass(railhead, node, rail):
    node.nic(rail)["pfc"] = {"unreadable": "Input/output error", "errno": 5}
    report = railhead.check(node, LOSSLESS)
    assert report.problems == [unknown("roce.qos", rail)]
    assert report.verdict == "not-ready"


def test_nccl_without_a_traffic_class_warns(railhead, node):
    inbox = with_qos(node, TUNED, nccl_tc=None, ecn_interface="inbox", ecn_np=None, ecn_rp=None,
                     traffic_class=None)
    report = railhead.plan(inbox, LOSSLESS)
    assert report.problems == [warn("roce.tos")]
    assert "NCCL_IB_TC" in report.words("roce.tos")
    assert report.changes == [("roce", "node", "nccl_tc", "planned")]


def test_lossy_mode_wants_ecn_and_no_pfc(railhead, node, rail):
    policy = 'roce = { mode = "lossy"; };'
    assert planned(railhead.plan(node, policy), rail)["pfc"]["to"] == "none"
    assert railhead.check(with_qos(node, TUNED, pfc=mask()), policy).problems == []
    node.nic(rail)["ecn_np"] = mask()
    assert railhead.check(node, policy).problems == [fail("roce.ecn", rail)]


def test_ets_share_comes_from_the_policy(railhead, node):
    policy = "roce = { share = 80; };"
    assert railhead.check(node, policy).kinds == {("roce.qos", "fail")}
    assert railhead.check(with_qos(node, TUNED, **ets({0: 20, 3: 80})), policy).problems == []


def test_share_that_ofed_reads_back_for_a_strict_class_is_no_difference(railhead, node):
    with_qos(node, TUNED, tc_share=[50, 100, 100, 50, 100, 100, 100, 100])
    assert railhead.plan(node, LOSSLESS).changes == []


def test_two_lossless_classes(railhead, node, rail):
    report = railhead.plan(with_qos(node, FACTORY, nccl_tc=None), TWO_CLASSES)
    assert planned(report, "node")["nccl_tc"]["to"] == "42"
    assert planned(report, rail)["rdma_cm_tos"]["to"] == "106"
    # OFED's override would put both classes on one DSCP.
    assert "traffic_class" not in planned(report, rail)

    with_qos(node, TUNED, nccl_tc=42, pfc=mask(0, 5), dscp_map=dscp_map({10: 0, 26: 5, 46: 6}),
             cnp_dscp=46, traffic_class=-1, priority_buffer=[1, 0, 0, 0, 0, 1, 0, 0],
             **ets({0: 50, 5: 50}))
    report = railhead.plan(node, TWO_CLASSES)
    assert (report.problems, report.changes) == ([], [])


def test_spectrum_x_leaves_congestion_control_alone(railhead):
    node = with_qos(railhead.check(shapes.hgx_b300(link_type=shapes.ETH)), FACTORY)
    report = railhead.plan(node, 'roce = { mode = "spectrum-x"; };')
    settings = {setting for _, _, setting, _ in report.changes}
    assert {"dscp_map", "pfc"} <= settings
    assert "ecn" not in settings
    assert "fail" not in report.statuses("roce.ecn")


def test_spectrum_x_marks_with_dscp_24_and_only_warns_of_26(railhead):
    machine = shapes.pcie_cards()
    for rail in machine.rails:
        rail.part = parts.BF3
    node = railhead.check(machine)
    policy = 'roce = { mode = "spectrum-x"; };'
    report = railhead.plan(with_qos(node, TUNED, nccl_tc=96, rdma_cm_tos=96, traffic_class=96),
                           policy)
    assert (report.problems, report.changes) == ([], [])

    report = railhead.plan(with_qos(node, TUNED), policy)
    assert report.kinds == {("roce.tos", "warn")}
    assert {change["to"] for change in report.json["changes"]} == {"98"}
    assert railhead.check(node, 'roce = { mode = "spectrum-x"; dscp = 26; };').problems == []
    demanded = railhead.check(node, 'roce = { mode = "spectrum-x"; dscp = 24; };')
    assert demanded.verdict == "not-ready"


def test_infiniband_rails_get_no_qos(railhead):
    report = railhead.plan(shapes.gh200(), LOSSLESS)
    assert (report.problems, report.changes) == ([], [])
