# SPDX-License-Identifier: GPL-2.0-or-later
"""Failures reported in public from GPU clusters, and false alarms of other checkers."""
import pytest

from machines import UNREADABLE, shapes
from machines.devices import Port

from .qos import TUNED, dscp_map, ets, mask, with_qos
from .report import addresses, fail, unknown, warn
from .watched_node import WatchedNode


def test_acs_redirect_between_gpu_and_nic(railhead, machine):
    port = machine.rails[2].parent
    port.acs = machine.storage[0].parent.acs = machine.gpus[0].bridges[-1].acs = 0x1d
    report = railhead.check(machine)
    assert report.problems == [fail("pcie.acs", port)]
    assert "pci=disable_acs_redir=" in report.words("pcie.acs", port)


def test_grace_wants_its_own_acs_pattern_and_not_zero(railhead):
    machine = shapes.gb300()
    port = machine.gpus[0].bridges[-1]
    port.acs = 0x1d
    report = railhead.plan(machine, 'fix = [ "acs" ];')
    assert report.problems == [fail("pcie.acs", port)]
    assert "pci=config_acs=" in report.words("pcie.acs", port)
    assert ("acs", port.address, "acs", "planned") not in report.changes


def test_passthrough_guest_is_pointed_to_a_topology_file(railhead):
    report = railhead.check(shapes.qemu_guest(), 'rails = { affinity = "PIX"; };')
    assert report.verdict == "ready"
    assert report.statuses("pcie.acs") == report.statuses("pcie.affinity") == {"skip"}
    assert "topology" in report.words("pcie.affinity")


def test_no_gpudirect_path_at_all(railhead):
    machine = shapes.pcie_cards()
    machine.modules.remove("nvidia_peermem")
    report = railhead.check(machine)
    assert report.problems == [fail("gdr.path")]
    assert "peermem" in report.words("gdr.path")


@pytest.mark.parametrize("dmabuf", [False, True])
def test_peermem_that_will_not_load_matters_only_without_dmabuf(railhead, dmabuf):
    machine = shapes.pcie_cards()
    machine.modules.remove("nvidia_peermem")
    machine.open_driver = dmabuf
    captured = railhead.check(machine)
    captured.host["peermem_failure"] = "it was built against another RDMA stack"
    report = railhead.check(captured)
    assert (report.verdict == "not-ready") == (not dmabuf)
    assert dmabuf or "another RDMA stack" in report.words("gdr.path")


def test_peermem_loaded_and_peermem_registered_are_told_apart(railhead):
    machine = shapes.pcie_cards()
    registered = railhead.check(machine)
    machine.files["sys/kernel/mm/memory_peers/nv_mem"] = None
    machine.files["sys/kernel/mm/memory_peers"] = UNREADABLE
    report = railhead.check(machine)
    assert report.verdict != "not-ready"
    assert report.words("gdr.path") != registered.words("gdr.path")


def test_gpu_and_nic_on_different_sockets(railhead):
    machine = shapes.switchless()
    for device in machine.gpus[2:] + machine.rails[:1]:
        device.unplug()
    tree = railhead.tree(machine)
    report = railhead.check(tree)
    assert report.kinds == {("pcie.affinity", "warn")}
    assert report.distances == {"SYS"}
    report = railhead.check(tree, 'rails = { affinity = "PXB"; };')
    assert report.problems == [fail("pcie.affinity", gpu) for gpu in machine.gpus[:2]]
    assert machine.rails[1].address in report.words("pcie.affinity", machine.gpus[0])


def test_twice_attached_ports_at_half_their_rate(railhead):
    machine = shapes.socket_direct()
    for rail in machine.rails:
        rail.ports[0].rate = 100
    report = railhead.check(machine, "rails = { rate = 200; };")
    assert report.kinds == {("port.rate", "fail")}
    assert "cable" in report.words("port.rate", report.problems[0][2])


def test_gid_is_found_by_type_and_address_not_by_index(railhead, machine):
    moved, link_local_only = machine.rails[1], machine.rails[5]
    moved.gid_hole, link_local_only.ip = 4, None
    report = railhead.check(machine)
    assert report.problems == [fail("roce.gid", link_local_only), warn("roce.gid", moved)]
    assert "NCCL_IB_GID_INDEX" in report.words("roce.gid", moved)


def test_site_with_its_own_dscp_and_priority(railhead, small):
    node = with_qos(railhead.check(small), TUNED, nccl_tc=236, traffic_class=236, rdma_cm_tos=236,
                    pfc=mask(5), dscp_map=dscp_map({59: 5}), **ets({0: 50, 5: 50}),
                    priority_buffer=[0, 0, 0, 0, 0, 1, 0, 0])
    assert railhead.check(node, "").problems == []
    assert railhead.check(node, "roce = { dscp = 59; priority = 5; };").problems == []


def test_wrong_mtu(railhead, machine):
    rail = machine.rails[6]
    rail.mtu = 1500
    report = railhead.check(machine, "rails = { mtu = 9000; };")
    assert report.problems == [fail("port.mtu", rail)]
    assert "switch" in report.words("port.mtu", rail)


def test_slurmd_has_a_small_memlock_though_limits_conf_says_unlimited(railhead):
    machine = shapes.pcie_cards()
    machine.memlock = 65536
    machine.files["etc/security/limits.conf"] = "* - memlock unlimited"
    report = railhead.check(machine)
    assert report.problems == [fail("host.memlock")]
    assert "LimitMEMLOCK=infinity" in report.words("host.memlock")


def test_blackwell_image_without_mlx5_ib(railhead):
    machine = shapes.hgx_b200()
    machine.modules -= {"mlx5_ib", "ib_umad"}
    machine.processes.remove("nv-fabricmanager")
    report = railhead.plan(machine)
    assert report.kinds == {("nic.driver", "fail"), ("host.fabric_manager", "fail")}
    assert "mlx5_ib" in report.words("nic.driver", machine.rails[0])
    assert report.changes == [("modules", "node", name, "planned")
                              for name in ("ib_umad", "mlx5_ib")]


def test_one_gpu_gone_one_dead_and_one_unbound(railhead, machine):
    gone, dead, unbound = machine.gpus[1:4]
    gone.unplug()
    dead.dead, unbound.driver = True, None
    assert railhead.check(machine).problems == [
        fail("gpu.alive", dead), fail("gpu.alive", unbound), fail("gpu.count")]


def test_gpu_link_pinned_at_a_low_speed_is_not_idling(railhead):
    machine = shapes.pcie_cards()
    gpu = machine.gpus[2]
    gpu.train(gen=2)
    gpu.target_gen = 2
    assert railhead.check(machine).problems == [fail("pcie.link", gpu)]


def test_ready_node_says_that_gpu_memory_and_bandwidth_were_not_checked(railhead, healthy):
    text = " ".join(railhead.text("check", healthy).split())
    for subject in ("GPU memory", "NVLink", "switch", "bandwidth"):
        assert subject in text


def test_port_that_is_down_because_of_its_link_type(railhead):
    machine = shapes.dgx_h100()
    port = machine.storage[0]
    port.boot_as("infiniband")
    tree = railhead.tree(machine)
    assert railhead.check(tree).problems == []
    report = railhead.check(tree, f"""
        ports = ( {{ address = "{port.address}"; role = "storage"; link_type = "ethernet"; }} );""")
    assert report.problems == [fail("port.link_type", port)]
    assert "cable" not in report.words("port.link_type", port)


def test_unused_second_ports_and_down_ipoib_netdevs(railhead):
    machine = shapes.dgx_h100()
    for rail in machine.rails:
        rail.netdev_up, rail.ip = False, None
    machine.storage[0].ports[0].counters["link_downed"] = 255
    report = railhead.check(machine)
    assert report.problems == []
    assert addresses(machine.storage) <= set(report.roles)


def test_multi_plane_card_with_data_on_four_of_twelve_ports(railhead):
    machine = shapes.hgx_b300(link_type=shapes.ETH)
    for rail in machine.rails:
        rail.ports = [Port(shapes.ETH, 200) for _ in range(12)]
        for number, port in enumerate(rail.ports, 1):
            if number % 3:
                port.down()
    assert railhead.check(machine, "rails = { rate = 800; };").problems == []
    machine.rails[3].ports[5].down()
    assert railhead.check(machine).problems == [fail("port.state", machine.rails[3])]


def test_counters_of_the_nvswitch_management_chip_are_not_read(railhead):
    machine = shapes.hgx_b200()
    report = railhead.check(machine)
    assert report.problems == []
    for function in machine.nvswitch_management:
        assert report.roles[function.address] == "nvswitch-management"
        assert "link_downed" not in report.nic(function)


def test_firmware_tool_refused_by_one_card(railhead, machine):
    willing, refusing, right_already = machine.rails[:3]
    willing.boot_as("infiniband")
    refusing.boot_as("infiniband")
    captured = railhead.check(machine)
    for nic in (refusing, right_already):
        captured.nic(nic).update(next_link_type={"unreadable": "refused", "errno": 1},
                                 firmware_error="Failed to open the device")
    report = railhead.plan(captured, 'rails = { link_type = "ethernet"; };')
    assert report.problems == [fail("port.link_type", nic) for nic in (willing, refusing)]
    assert report.changes == [("link-type", willing.address, "link_type", "planned"),
                              ("link-type", refusing.address, "link_type", "refused")]
    assert "Failed to open the device" in str(report.json["changes"])


def test_no_issm_device_is_needed(railhead):
    machine = shapes.gb300()
    for rail in machine.rails:
        rail.files[f"infiniband_mad/umad{rail.index}/ibdev"] = rail.rdma
        rail.files[f"infiniband/{rail.rdma}/ports/1/cap_mask"] = "0xa751ec48"
    assert railhead.check(machine).problems == []


def test_idle_gpu_may_be_slow_but_not_narrow_and_a_nic_may_be_neither(railhead):
    machine = shapes.pcie_cards()
    idle, narrow, nic = machine.gpus[0], machine.gpus[1], machine.rails[0]
    idle.train(gen=1)
    narrow.train(gen=1, width=8)
    nic.train(gen=1)
    assert railhead.check(machine).problems == [
        fail("pcie.link", narrow), fail("pcie.link", nic), warn("pcie.link", idle)]


def test_gen5_card_in_a_gen4_slot(railhead):
    machine = shapes.pcie_cards()
    machine.rails[0].parent.gen = 4
    machine.gpus[3].parent.width = 8
    report = railhead.check(machine)
    assert report.verdict == "ready"
    assert report.statuses("pcie.link") == {"pass"}


def test_slow_link_above_the_switch(railhead, machine):
    switch = machine.rails[2].parent.parent
    switch.train(gen=4)
    report = railhead.check(machine)
    assert report.problems == [fail("pcie.link", switch)]
    words = report.words("pcie.link", switch)
    assert switch.address in words and switch.parent.address in words


def test_bluefield_at_the_same_distance_is_not_picked(railhead):
    machine = shapes.gb200(seed=5)
    report = railhead.check(machine)
    assert report.problems == []
    assert report.rails == addresses(machine.rails)


def test_unbound_crashed_and_vfio_rails_are_told_apart(railhead, machine):
    unbound, crashed, given_away = rails = machine.rails[1:4]
    unbound.driver, crashed.registered, given_away.driver = None, False, "vfio-pci"
    report = railhead.check(machine)
    assert report.problems == [fail("nic.driver", rail) for rail in rails]
    assert len({report.finding("nic.driver", rail)["found"] for rail in rails}) == 3
    assert "vfio" in report.words("nic.driver", given_away)


def test_renamed_devices_with_one_serial_number(railhead):
    machine = shapes.hgx_b300()
    for number, rail in enumerate(machine.rails):
        rail.rdma = f"fabric{7 - number}"
    report = railhead.check(machine)
    assert report.problems == []
    assert {row["nic"]: row["rdma"] for row in report.json["rails"]} == {
        rail.address: rail.rdma for rail in machine.rails}


def test_counters_that_say_not_available(railhead):
    node = WatchedNode(railhead)
    node.after(0, symbol_error="N/A (no PMA)", link_downed="N/A (no PMA)")
    assert node.after(300).problems == []


@pytest.mark.parametrize("file, check", [("state", "port.state"), ("link_layer", "port.link_type")])
def test_port_unreadable_during_a_firmware_reset(railhead, machine, file, check):
    rail = machine.rails[2]
    rail.files[f"infiniband/{rail.rdma}/ports/1/{file}"] = UNREADABLE
    report = railhead.check(machine)
    assert report.problems == [unknown(check, rail)]
    assert report.verdict == "not-ready"


def test_saturated_counter_proves_nothing_by_standing_still(railhead):
    node = WatchedNode(railhead)
    node.after(0, link_downed=255, symbol_error=65535)
    report = node.after(300)
    assert report.problems == [warn("port.errors", node.rail)]
    assert "link_downed" in report.words("port.errors", node.rail)


def test_flap_alarm_clears_after_a_quiet_period_and_arms_again(railhead):
    node = WatchedNode(railhead)
    node.after(0)
    assert node.after(120, link_downed=6).problems == node.failure
    for _ in range(4):
        report = node.after(300)
    assert report.problems == []
    assert node.after(120, link_downed=12).problems == node.failure


def test_link_type_still_pending_after_a_reboot(railhead, machine):
    policy, rail = 'rails = { link_type = "ethernet"; };', machine.rails[3]
    rail.boot_as("infiniband")
    captured = railhead.check(machine)
    captured.nic(rail).update(firmware_link_type="infiniband", next_link_type="ethernet",
                              pending_link_type="ethernet", pending_reboot="warm",
                              pending_since_earlier_boot=False)
    report = railhead.check(captured, policy)
    assert (report.verdict, report.json["reboot"]) == ("reboot-required", "warm")

    captured.nic(rail)["pending_since_earlier_boot"] = True
    report = railhead.check(captured, policy)
    assert (report.verdict, report.json["reboot"]) == ("not-ready", "power-cycle")
    assert "power" in report.words("port.link_type", rail).lower()


def test_card_whose_other_port_carries_the_default_route(railhead):
    machine = shapes.dual_port_rails()
    first, machine.default_route = machine.rails[0].card
    report = railhead.plan(machine, 'rails = { link_type = "infiniband"; };')
    change, = [change for change in report.json["changes"] if change["subject"] == first.address]
    assert change["result"] == "refused"
    assert "default route" in change["detail"]


def test_init_polling_and_disabled_get_their_own_advice(railhead):
    machine = shapes.hgx_h200()
    unmanaged, unplugged, disabled = rails = machine.rails[:3]
    unmanaged.ports[0].state = "2: INIT"
    unplugged.ports[0].down()
    disabled.ports[0].down("3: Disabled")
    report = railhead.check(machine, "rails = { rate = 400; };")
    assert report.problems == [fail("port.state", rail) for rail in rails]
    assert "subnet manager" in report.words("port.state", unmanaged)
    assert "cable" in report.words("port.state", unplugged)
    assert "disabled" in report.words("port.state", disabled).lower()
    assert len({report.finding("port.state", rail)["advice"] for rail in rails}) == 3
