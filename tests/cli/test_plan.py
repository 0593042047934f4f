# SPDX-License-Identifier: GPL-2.0-or-later
"""What `plan` proposes for a tree, and what it refuses beforehand."""
import pytest

from machines import shapes
from machines.model import bond

from .report import fail

ETHERNET = 'rails = { link_type = "ethernet"; };'


def link_type_change(nic, result="planned"):
    return "link-type", nic.address, "link_type", result


def detail(report):
    change, = report.json["changes"]
    return change["detail"]


def test_healthy_node_needs_nothing(railhead, healthy):
    policy = """rails = { link_type = "ethernet"; mtu = 9000; };
                fix = [ "modules", "link-type", "roce", "mtu", "arp", "acs" ];"""
    assert railhead.plan(healthy, policy).changes == []


def test_missing_modules_are_loaded(railhead):
    machine = shapes.pcie_cards()
    machine.modules -= {"nvidia_peermem", "rdma_ucm"}
    tree = railhead.tree(machine)
    assert railhead.plan(tree).changes == [("modules", "node", "nvidia_peermem", "planned"),
                                           ("modules", "node", "rdma_ucm", "planned")]
    assert railhead.plan(tree, "fix = [ ];").changes == []


@pytest.mark.parametrize("shape, policy", [(shapes.gh200, 'gpudirect = "dmabuf";'),
                                           (shapes.mi300x, ""),
                                           (shapes.cpu_node, "gpus = { count = 0; };")])
def test_peermem_is_not_loaded_where_it_has_no_use(railhead, shape, policy):
    assert railhead.plan(shape(), policy).changes == []


@pytest.mark.parametrize("wanted, found", [("ethernet", "infiniband"), ("infiniband", "ethernet")])
def test_link_type_changes_in_both_directions_on_rails_only(railhead, wanted, found):
    machine = shapes.hgx_h100(link_type=found)
    report = railhead.plan(machine, f'rails = {{ link_type = "{wanted}"; }};')
    assert report.changes == [link_type_change(rail) for rail in machine.rails]
    assert {(change["from"], change["to"]) for change in report.json["changes"]} == {
        (found, wanted)}


def test_link_type_is_never_changed_on_the_siblings_word(railhead, machine):
    machine.rails[1].boot_as("infiniband")
    report = railhead.plan(machine)
    assert report.problems == [fail("port.link_type", machine.rails[1])]
    assert report.changes == []


def test_link_type_is_refused_while_a_rail_is_missing(railhead, machine):
    machine.rails[1].boot_as("infiniband")
    machine.rails[6].unplug()
    report = railhead.plan(machine, ETHERNET)
    assert report.changes == [link_type_change(machine.rails[1], "refused")]
    assert "ports" in detail(report)


def test_link_type_is_refused_without_readable_vpd(railhead):
    machine = shapes.hgx_b200()
    machine.config_bytes = 64
    report = railhead.plan(machine, ETHERNET)
    assert {result for _, _, _, result in report.changes} == {"refused"}
    assert "VPD" in report.json["changes"][0]["detail"]


def test_storage_port_changes_only_through_its_own_entry(railhead, healthy, machine):
    port = machine.storage[0]
    report = railhead.plan(healthy, f"""{ETHERNET}
        ports = ( {{ address = "{port.address}"; role = "storage"; link_type = "ib"; }} );""")
    assert report.changes == [link_type_change(port)]


def test_bonded_card_is_protected(railhead):
    machine = shapes.dual_port_rails()
    card = machine.rails[0].card
    bond(card)
    report = railhead.plan(machine, 'rails = { link_type = "infiniband"; };')
    refused = [change for change in report.json["changes"] if change["result"] == "refused"]
    assert {change["subject"] for change in refused} == {nic.address for nic in card}
    assert all("bond" in change["detail"] for change in refused)


def test_nvswitch_management_chip_is_never_changed(railhead):
    machine = shapes.hgx_b200()
    report = railhead.plan(machine, f"""{ETHERNET}
        ports = ( {{ model = "ConnectX-7"; role = "rail"; link_type = "ethernet"; }} );""")
    assert [change for change in report.changes if change[3] != "refused"] == [
        link_type_change(rail) for rail in machine.rails]


def test_mtu_is_opt_in(railhead, machine):
    rail = machine.rails[4]
    rail.mtu = 1500
    tree, policy = railhead.tree(machine), "rails = { mtu = 9000; };"
    assert railhead.plan(tree, policy).changes == []
    report = railhead.plan(tree, policy + 'fix = [ "mtu" ];')
    assert report.changes == [("mtu", rail.address, "mtu", "planned")]
    assert [report.json["changes"][0][key] for key in ("from", "to")] == ["1500", "9000"]


def test_arp_is_opt_in(railhead):
    machine = shapes.pcie_cards()
    machine.sysctl = {"all/rp_filter": 1}
    for number, rail in enumerate(machine.rails):
        rail.ip = f"10.1.0.{10 + number}"
    tree = railhead.tree(machine)
    assert railhead.plan(tree).changes == []
    changes = railhead.plan(tree, 'fix = [ "arp" ];').json["changes"]
    assert {(change["subject"], change["setting"], change["to"]) for change in changes} == {
        (rail.address, setting, value) for rail in machine.rails
        for setting, value in (("arp_ignore", "1"), ("arp_announce", "2"), ("rp_filter", "2"))}


def test_acs_is_opt_in_and_touches_the_path_only(railhead, machine):
    port = machine.gpus[3].parent
    port.acs = 0x1d
    tree = railhead.tree(machine)
    assert railhead.plan(tree).changes == []
    assert railhead.plan(tree, 'fix = [ "acs" ];').changes == [
        ("acs", port.address, "acs", "planned")]


@pytest.mark.parametrize("cause", ["vfio", "IOMMU", "virtual functions", "lockdown"])
def test_acs_is_refused_where_clearing_it_is_unsafe(railhead, cause):
    machine = shapes.pcie_cards()
    rail = machine.rails[0]
    rail.parent.acs = 0x1d
    if cause == "vfio":
        machine.add_nic(rail.parent, rail.part, driver="vfio-pci")
    elif cause == "IOMMU":
        machine.iommu = "DMA"
    elif cause == "virtual functions":
        machine.add_vfs(rail, 2)
    else:
        machine.files["sys/kernel/security/lockdown"] = "none [integrity] confidentiality"
    report = railhead.plan(machine, 'fix = [ "acs" ];')
    assert report.changes == [("acs", rail.parent.address, "acs", "refused")]
    assert cause in detail(report)


def test_acs_is_never_cleared_in_a_guest(railhead):
    assert railhead.plan(shapes.qemu_guest(gpus=2), 'fix = [ "acs" ];').changes == []


def test_plan_shows_from_and_to(railhead, machine):
    machine.rails[1].boot_as("infiniband")
    lines = railhead.text("plan", machine, ETHERNET).lower().splitlines()
    assert any("infiniband" in line and "ethernet" in line.partition("infiniband")[2]
               and (machine.rails[1].address in line or machine.rails[1].rdma in line)
               for line in lines)
