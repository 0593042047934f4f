# SPDX-License-Identifier: GPL-2.0-or-later
"""Links, capability, ACS, the IOMMU and tuning."""
import pytest

from machines import UNREADABLE, shapes

from .report import fail, warn

GEN5_X16 = "pcie = { gen = 5; width = 16; };"


def test_narrow_link_names_the_card_its_slot_and_both_ends(railhead, machine):
    rail = machine.rails[3]
    rail.train(width=8)
    report = railhead.check(machine, GEN5_X16)
    assert report.problems == [fail("pcie.link", rail)]
    finding = report.finding("pcie.link", rail)
    assert (finding["found"], finding["wanted"]) == ("Gen5 x8", "Gen5 x16")
    assert f"{rail.rdma} ({rail.address}, slot {rail.parent.slot})" in finding["message"]
    assert rail.parent.address in report.words("pcie.link", rail)
    assert "train" in report.words("pcie.link", rail)
    assert report.json["reason"].startswith(f"pcie.link: {rail.rdma} ")


def test_slot_that_cannot_do_more_is_blamed_instead_of_training(railhead, machine):
    rail = machine.rails[3]
    rail.parent.width = 8
    report = railhead.check(machine, GEN5_X16)
    assert report.problems == [fail("pcie.capability", rail)]
    words = report.words("pcie.capability", rail)
    assert rail.parent.address in words
    assert f"slot {rail.parent.slot}" in words


def test_gen4_platform_fails_a_gen5_policy_by_capability_alone(railhead):
    assert railhead.check(shapes.dgx_a100(), GEN5_X16).kinds == {("pcie.capability", "fail")}


def test_grace_gpu_link_is_exempt_from_the_policy(railhead):
    assert railhead.check(shapes.gb200(), GEN5_X16).problems == []


@pytest.mark.parametrize("file, value", [("current_link_width", 8),
                                         ("current_link_speed", "16.0 GT/s PCIe"),
                                         ("current_link_speed", "8 GT/s")])
def test_lower_of_sysfs_and_config_space_wins(railhead, file, value):
    machine = shapes.pcie_cards()
    machine.rails[0].files[file] = value
    assert railhead.check(machine).problems == [fail("pcie.link", machine.rails[0])]


def test_links_are_judged_without_privilege_and_acs_is_not(railhead, machine):
    machine.config_bytes = 64
    machine.rails[2].train(gen=3)
    machine.rails[4].parent.acs = 0x1d
    report = railhead.check(machine)
    assert [problem for problem in report.problems if problem[0] != "pcie.acs"] == [
        fail("pcie.link", machine.rails[2])]
    assert report.statuses("pcie.acs") == {"unknown"}


def test_link_that_cannot_be_read_is_no_pass(railhead):
    machine = shapes.pcie_cards()
    machine.config_bytes = 64
    rail = machine.rails[0]
    for function in (rail, rail.parent):
        function.files.update(current_link_speed=UNREADABLE, current_link_width=UNREADABLE)
    report = railhead.check(machine)
    assert report.finding("pcie.link", rail)["status"] == "unknown"
    assert report.verdict == "not-ready"


def test_width_63_alone_reveals_a_dead_gpu(railhead):
    machine = shapes.pcie_cards()
    gpu = machine.gpus[1]
    gpu.dead = True
    gpu.files["config"] = None
    assert railhead.check(machine).problems == [fail("gpu.alive", gpu)]


def test_slow_links_of_other_devices_are_not_judged(railhead, machine):
    machine.storage[0].train(gen=1, width=1)
    machine.storage[0].aer["fatal"] = 3
    assert railhead.check(machine).problems == []


def test_slow_link_of_a_gpu_without_a_driver_is_not_idling(railhead):
    machine = shapes.pcie_cards()
    gpu = machine.gpus[0]
    gpu.driver = None
    gpu.train(gen=1)
    report = railhead.check(machine)
    assert fail("gpu.alive", gpu) in report.problems
    assert warn("pcie.link", gpu) not in report.problems


def test_strict_affinity_fails_every_gpu_of_a_pxb_platform(railhead):
    machine = shapes.four_gpu_board()
    report = railhead.check(machine, 'rails = { affinity = "PIX"; };')
    assert report.problems == [fail("pcie.affinity", gpu) for gpu in machine.gpus]
    finding = report.finding("pcie.affinity", machine.gpus[0])
    assert "PXB" in finding["found"] and "PIX" in finding["wanted"]


def test_every_distance_class(railhead):
    machine = shapes.pcie_cards()
    gpu, near = machine.gpus[0], machine.rails[0]
    switch = gpu.parent.parent
    places = {"PXB": switch.port().switch(switch.part).port(),
              "PHB": gpu.host.port(switch.parent.part),
              "NODE": machine.host_bridge(0).port(switch.parent.part)}
    nics = {name: machine.add_nic(port, near.part, shapes.ETH, 200)[0]
            for name, port in places.items()}
    nics.update(PIX=near, SYS=machine.rails[1])
    distances = railhead.distances(machine.finish())
    assert {name: distances[frozenset((gpu.address, nic.address))]
            for name, nic in nics.items()} == {name: name for name in nics}
    assert len(distances) == 9 * 8 // 2


def test_source_validation_alone_redirects_nothing(railhead, machine):
    machine.rails[0].parent.acs = 0x01
    assert railhead.check(machine).problems == []


def test_translating_iommu_fails_on_x86_with_the_kernel_argument(railhead):
    machine = shapes.pcie_cards()
    machine.iommu = "DMA-FQ"
    report = railhead.check(machine)
    assert report.kinds == {("pcie.iommu", "fail")}
    assert "iommu=pt" in report.words("pcie.iommu", report.problems[0][2])


@pytest.mark.parametrize("name, value", [("payload", 128), ("relaxed_ordering", False)])
def test_rail_tuned_unlike_its_siblings_warns(railhead, name, value):
    machine = shapes.four_gpu_board()
    setattr(machine.rails[0], name, value)
    assert railhead.check(machine).problems == [warn("pcie.tuning", machine.rails[0])]


def test_small_bar1_warns(railhead):
    machine = shapes.pcie_cards()
    machine.gpus[2].bar1 = 256 << 20
    assert railhead.check(machine).problems == [warn("pcie.tuning", machine.gpus[2])]


def test_five_digit_domain_is_an_address_like_any_other(railhead):
    machine = shapes.pcie_cards()
    machine.rails[1].host.domain = 0x10000
    machine.finish()
    report = railhead.check(machine)
    assert report.problems == []
    assert report.pairs == machine.pairs
