# SPDX-License-Identifier: GPL-2.0-or-later
"""What `init` makes of degraded values, of the other cards, and of the node's QoS."""
import json
import random
import re

import pytest

from machines import shapes
from machines.devices import Port

from .qos import FACTORY, TUNED, dscp_map, ets, mask, with_qos
from .report import addresses, fail, warn

SHAPES = shapes.BARE_METAL + shapes.GUESTS


def init(railhead, source, policy=None):
    result = railhead.run("init", *railhead.options(source, policy))
    assert result.status == 0, result.err
    return result


def small_mtu(machine, count=1):
    for rail in machine.rails[:count]:
        rail.mtu = 1500


def small_mtus(machine):
    small_mtu(machine, 8)


def slow_slot(machine, count=1):
    for rail in machine.rails[:count]:
        rail.parent.gen = 4


def slow_slots(machine):
    slow_slot(machine, 8)


def narrow_gpu_slot(machine):
    machine.gpus[3].parent.width = 8


def slow_rails(machine):
    for rail in machine.rails[:6]:
        rail.ports[0].rate = 200


def every_other_card_missing(machine):
    machine.lose_rails(keep=machine.rails[::2])


def two_link_types(machine):
    machine.rails[0].boot_as("infiniband")
    machine.rails[0].ports[0] = Port(shapes.IB, 200)


def old_firmware(machine):
    machine.rails[5].firmware = "28.36.1010"


def slow_storage(machine):
    machine.storage[0].ports[0].rate = 25


@pytest.mark.parametrize("shape, spoil, line, check", [
    (shapes.hgx_h100, small_mtu, "mtu = 9000;", "port.mtu"),
    (shapes.pcie_cards, small_mtus, "# mtu:", "port.mtu"),
    (shapes.hgx_h100, slow_slot, "pcie = { gen = 5; width = 16; };", "pcie.capability"),
    (shapes.hgx_h100, slow_slots, "# pcie:", "pcie.capability"),
    (shapes.hgx_h100, narrow_gpu_slot, "pcie = { gen = 5; width = 16; };", "pcie.capability"),
    (shapes.hgx_h100, slow_rails, "rate = 400;", "port.rate"),
    (shapes.hgx_h100, every_other_card_missing, "# count:", "nic.count"),
    (shapes.gb200, every_other_card_missing, "count = 4;", "nic.count"),
    (shapes.pcie_cards, two_link_types, "# link_type:", "port.link_type"),
    (shapes.hgx_h100, old_firmware, 'firmware = "28.39.1002";', "nic.firmware"),
    (shapes.hgx_h100, slow_storage, "rate = 100;", "port.rate")])
def test_degraded_value_is_warned_of_and_not_pinned(railhead, shape, spoil, line, check):
    machine = shape()
    spoil(machine)
    tree = railhead.tree(machine)
    _, policy, complaints = init(railhead, tree)
    (before, warning), = re.findall("(.*)WARNING: (.*)", policy)
    assert line in before and warning in complaints
    report = railhead.check(tree, policy)
    assert {kind for kind, _ in report.kinds} == {check}
    assert f"the node is {report.verdict}" in complaints
    assert railhead.check(shape(), policy).problems == []


def test_what_the_site_asks_is_not_lowered(railhead, small):
    asked = ["count = 6;", "count = 3;", "rate = 400;", "mtu = 9100;", 'firmware = "28.40";']
    policy = init(railhead, small, """gpus = { %s }; rails = { %s %s %s %s }; checks = {
        warn = [ "gpu.count", "nic.count", "port.rate", "port.mtu", "nic.firmware" ]; };"""
                  % tuple(asked)).out
    for setting in asked:
        assert re.search(re.escape(setting) + ".*WARNING", policy)


def topology(*groups):
    """An NCCL file of the old kind, which has classes and no IDs: a CPU for each group."""
    devices = iter(range(1, 256))
    return '<system version="1">%s</system>' % "".join(
        f'<cpu numaid="{numa}">' + "".join(
            f'<pci busid="0000:{next(devices):02x}:00.0" {rest}</pci>' for rest in group) + "</cpu>"
        for numa, group in enumerate(groups))


GEN4_GPU = 'class="0x038000" link_speed="16 GT/s" link_width="16"><gpu/>'
GEN3_NIC = ('class="0x020700" link_speed="8 GT/s" link_width="16">'
            '<nic><net name="mlx5_0" speed="100000" port="1" gdr="1"/></nic>')
TCP_NIC = ('class="0x020000" link_speed="2.5 GT/s" link_width="1">'
           '<nic><net name="eno1" speed="1000" port="0" guid="0x0" gdr="0"/></nic>')


@pytest.mark.parametrize("groups, line", [
    ([[GEN4_GPU, GEN3_NIC]], r"pcie = \{ gen = 3; width = 16; \};\n"),
    ([[GEN4_GPU, TCP_NIC]], "count = 0;.*WARNING"),
    ([[GEN4_GPU, GEN3_NIC], [GEN4_GPU, GEN4_GPU]], 'count = 1;.*WARNING.*\n.*"SYS";.*WARNING')])
def test_design_that_warns_without_a_policy_is_accepted(railhead, groups, line):
    policy = init(railhead, topology(*groups)).out
    assert re.search(line, policy)
    assert railhead.check(topology(*groups), policy).problems == []


def test_few_rails_are_the_design_where_nothing_shows_a_loss(railhead):
    machine = shapes.pcie_cards()
    tree = railhead.tree(machine.lose_rails(keep=machine.rails[:1]))
    assert railhead.check(tree).problems == [warn("nic.count")]
    _, policy, complaints = init(railhead, tree)
    assert "1 rail for 4 GPUs" in complaints
    assert railhead.check(tree, policy).problems == []
    assert railhead.check(machine.lose_rails(), policy).problems == [fail("nic.count")]


def test_rate_beyond_belief_is_left_out(railhead):
    machine = shapes.gh200()
    rail = machine.rails[0]
    rail.files[f"infiniband/{rail.rdma}/ports/1/rate"] = "200000 Gb/sec (4X NDR)"
    answer = json.loads(railhead.output("init", *railhead.options(machine), "--json"))
    assert "cannot be believed" in " ".join(answer["warnings"])
    assert "rate =" not in answer["policy"]
    railhead.output("validate", railhead.file(answer["policy"]))


@pytest.mark.parametrize("shape", SHAPES)
def test_policy_fits_a_sibling_and_finds_the_loss_of_its_other_cards(railhead, shape):
    rng = random.Random(shape.__name__)
    _, policy, complaints = init(railhead, shape(rng.randrange(1000)))
    assert complaints == "" and "address =" not in policy
    sibling = shape(rng.randrange(1000))
    report = railhead.check(sibling, policy)
    assert (report.problems, report.rails) == ([], addresses(sibling.rails))
    assert all(report.roles[nic.address] == "storage" for nic in sibling.storage)
    if sibling.storage:
        port = rng.choice(sibling.storage[::2])
        port.ports[0].down()
        assert railhead.check(sibling, policy).problems == [fail("port.state", port)]
        port.unplug()
        assert railhead.check(sibling, policy).verdict == "not-ready"


def test_cards_of_a_new_rack_are_protected_while_their_links_are_down(railhead, machine):
    for nic in machine.storage:
        nic.ports[0].down()
    machine.default_route = machine.storage[3]
    tree = railhead.tree(machine)
    report = railhead.check(tree, init(railhead, tree).out)
    assert report.problems == []
    assert [report.roles[nic.address] for nic in machine.storage] == [
        "storage", "storage", "management", "management"]


def test_storage_port_that_is_down_beside_a_live_one_is_warned_of(railhead, machine):
    machine.storage[2].ports[0].down()
    assert f"{machine.storage[2].address}, slot 45) is down" in init(railhead, machine).err


def test_idle_second_port_does_not_lock_its_rail(railhead):
    machine = shapes.dual_port_rails()
    for rail in machine.rails[1::2]:
        rail.ports[0].down()
    tree = railhead.tree(machine)
    roles = railhead.check(tree, init(railhead, tree, "rails = { count = 8; };").out).roles
    assert {roles[rail.address] for rail in machine.rails[1::2]} == {"unused"}


def test_card_that_only_its_address_tells_from_the_rails(railhead):
    machine = shapes.dgx_h100()
    for nic in machine.storage:
        nic.parent.slot = None
    tree = railhead.tree(machine)
    policy = init(railhead, tree).out
    assert f'address = "{machine.storage[0].address}"; role = "storage"; rate = 200;' in policy
    assert railhead.check(tree, policy).rails == addresses(machine.rails)


def test_sites_entries_stay_and_gain_no_licence(railhead, healthy):
    entries = ['{ model = "ConnectX-6 Dx"; function = 0; link_type = "ethernet"; }',
               '{ model = "ConnectX-6*"; role = "management"; }',
               '{ slot = "99"; role = "storage"; }']
    policy = init(railhead, healthy, "ports = ( %s );" % ", ".join(entries)).out
    assert re.findall(r"\t(\{.*\})", policy) == entries
    assert railhead.check(healthy, policy).problems == [warn("nic.count")]


def test_sites_entry_for_a_model_gets_its_live_ports_pinned(railhead, healthy, machine):
    policy = init(railhead, healthy, 'ports = ( { model = "*Dx"; role = "storage"; } );').out
    assert init(railhead, healthy, policy).out == policy
    machine.storage[0].ports[0].down()
    assert railhead.check(machine, policy).problems == [fail("port.state", machine.storage[0])]


OTHER_CLASS = {**ets({0: 30, 5: 70}), "pfc": mask(5), "rdma_cm_tos": 162, "traffic_class": 162,
               "priority_buffer": [0, 0, 0, 0, 0, 1, 0, 0]}
TWO_CLASSES = {**OTHER_CLASS, **ets({0: 50, 5: 50}), "dscp_map": dscp_map({10: 0, 26: 5, 46: 6}),
               "rdma_cm_tos": 106, "traffic_class": -1, "cnp_dscp": 46}
NO_ETS = {key: FACTORY[key] for key in ("priority_tc", "tc_algorithm", "tc_share")}


@pytest.mark.parametrize("nccl_tc, settings, words", [
    (162, OTHER_CLASS, "dscp = 40; priority = 5; share = 70;"),
    (41, TWO_CLASSES, 'dscp = 10; priority = 0; lossless = false; use = [ "nccl" ];'),
    (106, {"pfc": mask(), "pause": "0x0003", **NO_ETS}, 'mode = "lossy"; dscp = 26;')])
def test_qos_of_the_node_is_written_and_not_enforced(railhead, small, nccl_tc, settings, words):
    node = with_qos(railhead.check(small), TUNED, nccl_tc, **settings)
    policy = init(railhead, node).out
    assert words in policy and "not enforced" in policy and "would then change" not in policy
    assert not re.search("(?m)^roce", policy)
    enforced = policy.replace("# roce =", "roce =")
    report = railhead.plan(node, enforced)
    assert (report.problems, report.changes) == ([], [])
    assert "is enforced" in init(railhead, node, enforced).out


def test_qos_comment_says_what_is_guessed_and_what_apply_would_change(railhead, small):
    node = with_qos(railhead.check(small), TUNED, 0, rdma_cm_tos=0, traffic_class=-1,
                    dscp_map=dscp_map({10: 3}))
    policy = init(railhead, node).out
    assert "dscp = 10; priority = 3;" in policy and "a guess.\n# On this node" in policy
    assert re.search("would then change: .*rdma_cm ToS", policy)
    assert "run no RoCE QoS" in init(railhead, with_qos(node, FACTORY, 0)).out


def test_sites_xids_stay_decimal_and_its_partitions_hexadecimal(railhead, small):
    lines = ["xids = { fail = [ 74, 94 ];", "pkeys = [ 0x8001 ];"]
    text = init(railhead, small, f"{lines[0]} }}; infiniband = {{ {lines[1]} }};").out
    assert all(line in text for line in lines), text
