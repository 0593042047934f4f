# SPDX-License-Identifier: GPL-2.0-or-later
"""Rails in switchdev mode, in planes, in bonds, and lent to pods."""
import re
import pytest

from machines import UNREADABLE, Machine, forms, parts, shapes
from machines.files import DIRECTORY

from .qos import FACTORY, LOSSLESS, planned, with_qos
from .report import addresses, fail, unknown, warn

BY_CONTAINERS = 'rails = { addresses = "container"; };'
TOS = {"rdma_cm_tos", "traffic_class"}


def hcas(railhead, source):
    return re.findall(r"([\w-]+):\d+", railhead.text("export", source, None, "nccl-env"))


def on_every_rail(kind, check, machine):
    return sorted(kind(check, rail) for rail in machine.rails)


@pytest.mark.parametrize("form", forms.FORMS, ids=lambda form: form.__name__)
def test_healthy_form_is_ready_and_stays_so_under_its_own_policy(railhead, form):
    machine = form(seed=7)
    tree = railhead.tree(machine)
    report = railhead.check(tree)
    assert (report.problems, report.pairs) == ([], machine.pairs)

    policy = railhead.run("init", "--root", tree)
    assert (policy.status, policy.err) == (0, "")
    assert "WARNING" not in policy.out
    assert 'firmware = "28.39.1002";' in policy.out
    plan = railhead.plan(report, policy.out)
    assert (plan.problems, plan.changes) == ([], [])


# Switchdev

def test_reported_switchdev_node_is_ready_and_nccl_gets_its_vfs(railhead, case):
    tree = case("switchdev")
    report = railhead.check(tree)
    assert report.problems == []
    assert report.statuses("roce.gid") == {"pass"}
    assert hcas(railhead, tree) == [f"mlx5_{n}" for n in (1, 5, 7, 9, 11, 15, 17, 19)]


def test_uplink_is_judged_by_its_netdev_however_many_representors_there_are(railhead):
    machine = forms.switchdev_rails()
    many, slow = machine.rails[1:3]
    for number in range(5, 19):
        many.files[f"infiniband/{many.rdma}/ports/{number}/state"] = "1: DOWN"
    slow.ports[0].rate = 200
    report = railhead.check(machine, "rails = { rate = 400; mtu = 9000; };")
    assert report.problems == [fail("port.rate", slow)]
    assert report.finding("port.rate", slow)["found"] == "200 Gb/s"
    assert report.nic(many)["netdev"] == many.netdev


def test_uplink_without_vfs_fails_beside_others_and_warns_where_none_has_any(railhead, machine):
    for rail in machine.rails:
        forms.switchdev(machine, rail, vfs=0)
    assert railhead.check(machine).problems == on_every_rail(warn, "roce.gid", machine)
    for rail in machine.rails[1:]:
        machine.add_vfs(rail, 1)
    report = railhead.check(machine)
    assert report.problems == [fail("roce.gid", machine.rails[0])]
    assert "sriov_numvfs" in report.words("roce.gid", machine.rails[0])


def test_roce_turned_off_is_not_taken_for_switchdev(railhead, machine):
    rail = machine.rails[2]
    rail.files.update({f"infiniband/{rail.rdma}/ports/1/gids": DIRECTORY,
                       f"net/{rail.netdev}/phys_port_name": "p0",
                       f"net/{rail.netdev}/phys_switch_id": "0123456789abcdef"})
    report = railhead.check(machine)
    assert report.problems == [fail("roce.gid", rail)]
    assert "enable_roce" in report.words("roce.gid", rail)


def test_vf_carries_the_traffic_of_a_card_with_no_bridge_above_it(railhead):
    machine = Machine("QEMU", "Standard PC", guest=True)
    bus = machine.host_bridge(0)
    rail, = machine.add_nic(bus, parts.CX7, shapes.ETH, 400, device=4)
    machine.serve([bus.plug(parts.H100)], [[rail]])
    forms.sriov(machine.finish(), rail)
    assert railhead.check(machine).problems == []


def test_subfunction_carries_the_traffic(railhead):
    machine = forms.switchdev_rails()
    rail = machine.rails[2]
    for vf in rail.vfs:
        vf.driver = None
    port = "mlx5_core.sf.2/infiniband/mlx5_99/ports/1"
    rail.files.update({"mlx5_core.sf.2/net/sf0/mtu": 9000, f"{port}/state": "4: ACTIVE",
                       f"{port}/gids/3": "::ffff:10.9.0.1", f"{port}/gid_attrs/types/3": "RoCE v2"})
    tree = railhead.tree(machine)
    assert railhead.check(tree).problems == []
    assert hcas(railhead, tree)[2] == "mlx5_99"


def test_small_mtu_of_the_vf_is_found_and_not_written_to_the_uplink(railhead):
    machine = forms.switchdev_rails()
    rail = machine.rails[3]
    rail.vfs[0].mtu = 1500
    report = railhead.check(machine)
    assert report.problems == [warn("port.mtu", rail)]
    plan = railhead.plan(report, 'rails = { mtu = 9000; }; fix = [ "mtu" ];')
    assert (plan.problems, plan.changes) == ([fail("port.mtu", rail)], [])


def test_errors_of_an_uplink_count_once(railhead):
    machine = forms.switchdev_rails()
    rail = machine.rails[0]
    for number in range(1, 5):
        rail.files[f"infiniband/{rail.rdma}/ports/{number}/counters/symbol_error"] = 7
    assert railhead.check(machine).nic(rail)["symbol_error"] == 7


@pytest.mark.parametrize("form", [forms.spectrum_x, forms.multiplane, forms.bonded_uplinks])
def test_uplinks_get_qos_and_no_tos(railhead, form):
    machine = form()
    plan = railhead.plan(with_qos(railhead.check(machine), FACTORY), LOSSLESS)
    for rail in machine.rails:
        assert "pfc" in planned(plan, rail.address)
        assert not TOS & set(planned(plan, rail.address))
    assert plan.statuses("roce.tos") <= {"pass", "skip"}


# Who gives the addresses

def test_idle_vfs_need_no_address_in_exclusive_mode(railhead):
    machine = forms.spectrum_x()
    for rail in machine.rails:
        rail.vfs[0].netdev_lent = rail.vfs[0].rdma_lent = False
    report = railhead.check(machine)
    assert (report.problems, report.statuses("roce.gid")) == ([], {"skip"})
    strict = railhead.check(report, 'rails = { addresses = "host"; };')
    assert strict.problems == on_every_rail(fail, "roce.gid", machine)
    assert "no rail" in railhead.refusal("export", "nccl-env", *railhead.options(report))

    machine.files["sys/module/ib_core/parameters/netns_mode"] = UNREADABLE
    assert railhead.check(machine).problems == [unknown("host.probe")]


@pytest.mark.parametrize("daemon, kind", [("kubelet", warn), ("slurmd", fail)])
def test_idle_vfs_in_shared_mode_need_the_policys_word(railhead, machine, daemon, kind):
    machine.processes[machine.processes.index("slurmd")] = daemon
    for rail in machine.rails:
        forms.sriov(machine, rail, addressed=False)
    report = railhead.check(machine)
    assert report.problems == on_every_rail(kind, "roce.gid", machine)
    assert BY_CONTAINERS in report.words("roce.gid", machine.rails[0])
    assert railhead.check(report, BY_CONTAINERS).problems == []


def test_policy_from_init_finds_the_loss_of_every_vfs_address(railhead):
    machine = forms.switchdev_rails()
    policy = railhead.text("init", machine)
    machine.rdma_exclusive = True
    for rail in machine.rails:
        rail.vfs[0].ip = None
    assert railhead.check(machine, policy).problems == on_every_rail(fail, "roce.gid", machine)


def test_policy_from_init_holds_before_the_operator_has_made_any_vf(railhead, machine):
    policy = railhead.text("init", forms.vfs_in_pods())
    for rail in machine.rails:
        rail.ip = None
    assert railhead.check(machine, policy).problems == []


def test_lent_vf_does_not_excuse_a_rail_whose_siblings_have_addresses(railhead, machine):
    rail = machine.rails[2]
    forms.lend(machine, *forms.sriov(machine, rail))
    assert railhead.check(machine).problems == [fail("roce.gid", rail)]


def test_vf_in_a_guest_is_lent(railhead):
    machine = forms.switchdev_rails()
    for vf in machine.rails[2].vfs:
        vf.driver = "vfio-pci"
    assert railhead.check(machine).problems == []


# Planes

def test_each_of_four_planes_is_judged_and_nccl_gets_one_device_a_card(railhead):
    machine = forms.multiplane(planes=4)
    down, slow = machine.rails[4], machine.rails[11]
    down.ports[0].down()
    slow.ports[0].rate = 100
    report = railhead.check(machine)
    assert report.problems == [fail("port.rate", slow), fail("port.state", down)]
    assert hcas(railhead, report) == [rail.vfs[0].rdma for rail in machine.rails[::4]]


def test_second_port_without_an_rdma_device_is_no_plane_in_legacy_mode(railhead):
    machine = shapes.dual_port_rails()
    machine.rails[3].rdma = None
    assert railhead.check(machine).problems == [fail("nic.driver", machine.rails[3])]


@pytest.mark.parametrize("form", [forms.multiplane, forms.bonded_rails])
def test_count_of_cards_leaves_no_plane_or_member_unjudged(railhead, form):
    machine, count = form(), "rails = { count = 8; };"
    second = machine.rails[5]
    second.ports[0].down()
    report = railhead.check(machine, count)
    assert report.problems == [fail("port.state", second)]
    assert second.address not in railhead.text("init", report, count)
    unmanaged = railhead.check(report, count + LOSSLESS).problems
    assert {subject for check, _, subject in unmanaged if check == "roce.qos"} == addresses(
        machine.rails[1::2])


@pytest.mark.parametrize("form", [forms.multiplane, forms.bonded_rails])
def test_failure_of_the_function_with_the_rdma_device_is_one_finding(railhead, form):
    machine = form()
    machine.rails[2].registered = False
    assert railhead.check(machine).problems == [fail("nic.driver", machine.rails[2])]


def without(port):
    return f'''rails = {{ count = 15; }};
        ports = ( {{ address = "{port.address}"; role = "unused"; }} );'''


@pytest.mark.parametrize("form, number", [(forms.bonded_rails, 2), (forms.multiplane, 2),
                                          (forms.bonded_uplinks, 2), (forms.bonded_uplinks, 3)])
def test_unused_port_still_gives_the_rail_its_device_and_address(railhead, form, number):
    machine = form()
    port, rail = machine.rails[number], machine.rails[5 - number]
    devices = hcas(railhead, machine)
    port.ports[0].down()
    assert railhead.check(machine, without(port)).problems == []
    exported = railhead.text("export", machine, without(port), "nccl-env")
    assert re.findall(r"(\w+):1", exported) == devices
    for function in port.card:
        function.ip = None
    assert railhead.check(machine, without(port)).problems == [fail("roce.gid", rail)]


def test_plane_that_is_down_is_not_said_to_be_left_out_of_a_device_that_is_given(railhead):
    machine = forms.multiplane()
    machine.rails[3].ports[0].down()
    assert "left out" not in railhead.run("export", "nccl-env", *railhead.options(machine)).err


# Bonds

def test_bond_whose_device_is_on_an_unused_port_is_said_to_get_no_tos(railhead):
    machine = forms.bonded_rails()
    report = railhead.check(machine, without(machine.rails[2]) + LOSSLESS)
    assert report.problems == [warn("roce.tos", machine.rails[3])]


def test_bond_that_is_down_is_not_blamed_on_the_cable(railhead):
    machine = forms.bonded_rails()
    rail = machine.rails[2]
    rail.files[f"infiniband/{rail.rdma}/ports/1/state"] = "1: DOWN"
    report = railhead.check(machine)
    assert report.problems == [fail("port.state", rail)]
    assert rail.bond in report.words("port.state", rail)
    assert "cable" not in report.words("port.state", rail)


def test_backup_member_of_a_software_bond_needs_no_gid(railhead):
    machine = shapes.dual_port_rails()
    active, backup = machine.rails[:2]
    active.bond = backup.bond = "bond0"
    backup.ip, backup.aggregated = None, False
    machine.files["sys/devices/virtual/net/bond0/bonding/mode"] = "active-backup 1"
    assert railhead.check(machine).problems == []
    active.ip = None
    report = railhead.check(machine)
    assert report.problems == [fail("roce.gid", active), fail("roce.gid", backup)]
    assert "bond0" in report.words("roce.gid", backup)


# Pods

def test_reported_rail_in_a_pod_is_ready_and_said_to_be_unseen(railhead, case):
    report = railhead.check(case("rail-in-a-pod"))
    assert report.problems == []
    assert "lent" in report.words("nic.driver", "0000:4d:00.0")
    assert report.finding("pcie.link", "0000:4d:00.0")["status"] == "pass"
    assert report.finding("port.state", "0000:4d:00.0")["status"] == "skip"
    assert any("lent" in gap for gap in report.json["not_covered"])


@pytest.mark.parametrize("form", [forms.rails_in_pods, forms.interfaces_in_pods])
def test_lent_rail_is_not_written_to_and_not_exported(railhead, form):
    machine = form()
    lent = addresses(machine.rails[2:4])
    report = with_qos(railhead.check(machine), FACTORY)
    written = {subject for _, subject, _, _ in railhead.plan(report, LOSSLESS).changes}
    assert written == addresses(machine.rails) - lent
    switched = railhead.plan(report, 'rails = { link_type = "infiniband"; };')
    assert {subject for _, subject, _, result in switched.changes if result == "refused"} == lent
    assert hcas(railhead, report) == [rail.rdma for rail in machine.rails if rail.is_plain]


def test_node_whose_rails_are_all_lent_keeps_its_roles(railhead, machine):
    policy = railhead.text("init", machine)
    machine.rdma_exclusive = True
    for rail in machine.rails:
        forms.lend(machine, rail)
    report = railhead.check(machine, policy)
    assert (report.problems, report.pairs) == ([], machine.pairs)
    assert "rail_up{" not in railhead.text("export", report, None, "prometheus")


def test_half_that_was_not_given_back_has_advice_of_its_own(railhead):
    machine = forms.rails_in_pods()
    device_away, netdev_away = machine.rails[2:4]
    device_away.netdev_lent = netdev_away.rdma_lent = False
    report = railhead.check(machine)
    assert report.problems == [fail("nic.driver", device_away), warn("nic.driver", netdev_away)]
    for rail in device_away, netdev_away:
        assert "namespace" in report.finding("nic.driver", rail)["advice"]
        assert "power" not in report.words("nic.driver", rail).lower()


def test_infiniband_device_is_lent_without_its_netdev(railhead):
    machine = forms.infiniband_in_pods()
    machine.rails[2].netdev_lent = False
    assert railhead.check(machine).problems == []


def test_empty_folder_is_no_lent_device_in_shared_mode(railhead):
    machine = forms.rails_in_pods()
    machine.rdma_exclusive = False
    assert railhead.check(machine).problems == [fail("nic.driver", rail)
                                                for rail in machine.rails[2:4]]


def test_rail_that_came_back_bare_waits_for_the_next_container(railhead):
    machine = forms.rails_in_pods()
    bare, cut = machine.rails[:2]
    bare.ip, bare.netdev_up = None, False
    bare.ports[0].down()
    cut.ports[0].down()
    report = railhead.check(machine)
    assert report.problems == [fail("port.state", bare), fail("port.state", cut)]
    assert railhead.check(report, BY_CONTAINERS).problems == [fail("port.state", cut)]
