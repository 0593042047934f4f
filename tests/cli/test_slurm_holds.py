# SPDX-License-Identifier: GPL-2.0-or-later
"""Drains that stay, `railhead clear`, and what `status` says of them."""
import json

import pytest

from machines import shapes

from .report import Report
from .slurm_node import SlurmNode

WEEK = 7 * 86400


@pytest.fixture
def node(railhead):
    return SlurmNode(railhead)


@pytest.fixture
def held(node):
    node.machine.rails[1].aer["fatal"] = 1
    assert node.follow() == "DRAIN"
    return node


def clear(node, *arguments):
    node.run("clear", arguments=arguments)
    assert node.result.status == 0, node.result.err


def relapse(node):
    node.set_width(8)
    assert node.follow(after=10) == "DRAIN"
    node.set_width(16)
    node.reboot()
    return node.recover()


def test_fatal_error_is_held_over_reboots_and_resumes_until_it_is_cleared(held):
    rail = held.machine.rails[1]
    rail.aer["fatal"] = 0
    held.reboot()
    assert held.standing == "held"
    assert held.recover(WEEK + 1) is None
    assert held.status()["slurm"]["held"] == [
        {"check": "pcie.errors", "subject": rail.address, "name": rail.rdma, "fatal": True,
         "drains": 1}]
    assert "railhead clear" in held.status_text()
    held.slurm_says("IDLE")
    assert held.follow("slurm-prolog") == "DRAIN" and held.result.status == 1
    clear(held, held.machine.rails[0].address)
    assert "Still held" in held.result.out and held.follow() is None
    clear(held)
    assert held.follow() == "UNDRAIN"


@pytest.mark.parametrize("name", ["address", "rdma", "netdev"])
def test_clear_ends_the_complaint_of_a_count_that_stays_until_the_reboot(held, name):
    rail = held.machine.rails[1]
    rail.parent.aer["fatal"] = 1
    assert f"railhead clear {rail.address}" in held.status_text()
    clear(held, getattr(rail, name))
    assert held.recover() == "UNDRAIN" and held.status()["verdict"] == "ready"
    rail.aer["fatal"] = 2
    assert held.follow() == "DRAIN"


def test_what_was_cleared_is_of_one_boot(held):
    clear(held)
    assert held.recover() == "UNDRAIN"
    held.reboot()
    assert held.follow() == "DRAIN"


def test_clear_takes_a_gpu_and_a_card_that_has_gone(held):
    held.machine.gpus[2].aer["fatal"] = 1
    held.follow()
    rail = held.machine.rails[1]
    rail.unplug()
    clear(held, "GPU2")
    clear(held, rail.address, "--json")
    assert json.loads(held.result.out)["slurm"]["held"] == []
    held.run("clear", arguments=["mlx5_99"])
    assert held.result.status == 2 and "mlx5_99" in held.result.err


@pytest.mark.parametrize("rdma, name, meant", [
    ("mlx5_0", "rail1", 1), ("mlx5_0", "Rail 0", 0), ("rail1", "rail1", 0)])
def test_clear_takes_a_rail_unless_a_device_has_that_name(node, rdma, name, meant):
    node.machine.rails[0].rdma = rdma
    clear(node, name, "--json")
    assert json.loads(node.result.out)["subject"] == node.machine.rails[meant].address


def test_clear_of_a_card_that_has_gone_is_in_its_ticket(held):
    rail = held.machine.rails[1]
    rail.unplug()
    clear(held, rail.address)
    held.run("evidence", arguments=[rail.address])
    assert "were cleared" in " ".join(held.result.out.split())


def test_clear_forgets_the_counters_of_that_card_only(node):
    node.follow()
    for rail in node.machine.rails[:2]:
        rail.ports[0].counters["symbol_error"] = 9000
    node.follow(after=60)
    clear(node, node.machine.rails[0].rdma)
    node.follow(after=60)
    faults = [finding["subject"] for finding in node.status()["findings"]
              if finding["status"] == "fail"]
    assert faults == [node.machine.rails[1].address]


def test_hardware_that_keeps_relapsing_is_held(node):
    assert [relapse(node) for _ in range(4)] == ["UNDRAIN"] * 3 + [None]
    assert "drained the node 4 times" in node.status_text()
    clear(node)
    assert node.follow() == "UNDRAIN" and relapse(node) == "UNDRAIN"


def test_relapses_are_forgotten_after_a_week_of_running_over_several_boots(node):
    node.set_policy("hold_after = 2;")
    assert relapse(node) == "UNDRAIN"
    for _ in range(2):
        node.follow(after=WEEK // 2)
        node.reboot()
    assert [relapse(node), relapse(node)] == ["UNDRAIN", None]


def test_one_fault_that_outlasts_reboots_is_no_relapse_and_software_is_not_held(node):
    node.set_policy("hold_after = 2;")
    node.set_width(8)
    for _ in range(2):
        node.follow()
        node.reboot()
    node.set_width(16)
    assert node.recover() == "UNDRAIN"
    for _ in range(2):
        memlock, node.machine.memlock = node.machine.memlock, 65536
        assert node.follow() == "DRAIN"
        node.machine.memlock = memlock
        assert node.recover(5000) == "UNDRAIN"


def test_node_that_loses_one_more_rail_is_not_undrained(railhead):
    node = SlurmNode(railhead, shapes.hgx_h100)
    for rail in node.machine.rails[1:4]:
        rail.unplug()
    assert node.follow() == "DRAIN"
    node.machine.rails[4].unplug()
    node.reboot()
    assert node.recover() is None and node.standing == "lingering"
    clear(node)
    assert node.follow() == "UNDRAIN"


def test_errors_that_saturate_their_counter_are_no_recovery(node):
    node.follow()
    node.machine.rails[1].ports[0].counters["symbol_error"] = 65535
    assert node.follow(after=60) == "DRAIN"
    node.follow(after=700)
    assert node.recover(700) is None and node.status()["verdict"] == "degraded"


def test_card_that_vanishes_with_its_fault_is_no_recovery(node):
    node.set_policy(rest='checks = { warn = [ "nic.count" ]; };')
    node.set_width(8)
    node.follow()
    node.machine.rails[1].unplug()
    assert node.recover() is None and node.standing == "lingering"


def test_failure_that_the_policy_makes_a_warning_holds_no_drain(node):
    node.set_width(8)
    node.follow()
    node.set_policy(rest='checks = { warn = [ "pcie.link" ]; };')
    assert node.recover() == "UNDRAIN"


@pytest.mark.parametrize("state, outcome", [("IDLE", "UNDRAIN"), ("MIXED", None)])
def test_policy_can_keep_a_drain_that_was_made_under_jobs(node, state, outcome):
    node.set_policy("keep_busy_drains = true;")
    node.slurm_says(state)
    assert relapse(node) == outcome
    clear(node)
    assert node.follow() == (None if outcome else "UNDRAIN")


@pytest.mark.parametrize("text", ['{"format": 1, "fau', '{"format": 2, "faults": []}'])
def test_record_of_holds_that_cannot_be_read_lifts_no_drain(held, text):
    held.machine.rails[1].aer["fatal"] = 0
    (held.state_dir / "drains.json").write_text(text)
    held.set_width(8)
    held.follow()
    held.set_width(16)
    assert held.recover() is None and "railhead clear" in held.result.err
    clear(held)
    assert held.recover() == "UNDRAIN"


def test_status_says_since_when_whose_drain_and_when_it_ends(node):
    node.run("check")
    assert "slurm" not in node.status()
    node.set_width(8)
    node.follow(after=10)
    node.follow(after=600)
    status = Report.parse(json.dumps(node.status())).json
    assert (status["since_seconds"], status["slurm"]["drained"]) == (600, True)
    assert f"not-ready since {status['since']}, for 10 min" in node.status_text()
    assert f"has drained the node in Slurm: {status['slurm']['reason']}" in node.status_text()
    node.set_width(16)
    node.follow(after=10)
    node.run("slurm-prolog", after=200)
    status = node.status()
    assert (status["since_seconds"], status["slurm"]["undrain_in"]) == (200, 100)
    assert "will undrain in 100 s" in node.status_text()
    node.follow(after=100)
    assert "has not drained" in node.status_text()


@pytest.mark.parametrize("kind", ["rails", "gpus"])
@pytest.mark.parametrize("end", [lambda device: setattr(device, "dead", True),
                                 lambda device: device.unplug()], ids=["dead", "gone"])
def test_fatal_error_that_took_the_device_with_it_is_held(railhead, kind, end):
    node = SlurmNode(railhead, shapes.four_gpu_board)
    node.set_policy(rest="gpus = { count = 4; };")
    device = getattr(node.machine, kind)[1]
    device.parent.aer["fatal"] = 1
    end(device)
    assert node.follow() == "DRAIN"
    node.machine = shapes.four_gpu_board()
    node.reboot()
    assert node.recover() is None and node.standing == "held"


def test_fatal_error_of_an_empty_slot_is_nothing_while_no_device_is_missing(railhead):
    machine = shapes.hgx_h100()
    machine.empty_slots[0].aer["fatal"] = 1
    assert railhead.check(machine).problems == []


def mend_after(node, spoil):
    spoil(node.machine.rails[1])
    node.follow(after=10)
    boot_id, node.machine = node.machine.boot_id, shapes.gb200()
    node.machine.boot_id = boot_id
    node.reboot()


def lose_manager(rail):
    rail.ports[0].state = "2: INIT"


def disable(rail):
    rail.ports[0].state, rail.ports[0].phys_state = "1: DOWN", "3: Disabled"


@pytest.mark.parametrize("spoil, outcome", [
    (lose_manager, "UNDRAIN"), (disable, "UNDRAIN"), (lambda rail: rail.ports[0].down(), None),
    (lambda rail: setattr(rail, "rdma", None), None)], ids=["init", "off", "down", "undriven"])
def test_only_what_hardware_causes_is_held(railhead, spoil, outcome):
    node = SlurmNode(railhead, shapes.gb200)
    node.set_policy("hold_after = 1;")
    mend_after(node, spoil)
    assert node.recover() == outcome


def test_cable_pulled_under_an_administrators_drain_is_no_relapse(railhead):
    node = SlurmNode(railhead, shapes.gb200)
    node.set_policy("hold_after = 1;")
    node.slurm_says("IDLE+DRAIN", "recabling")
    mend_after(node, lambda rail: rail.ports[0].down())
    node.slurm_says("IDLE")
    assert node.follow() is None and node.standing == "fit"


def test_node_whose_other_rails_become_as_slow_is_not_undrained(node):
    node.machine.rails[1].ports[0].rate = 100
    assert node.follow() == "DRAIN"
    for rail in node.machine.rails:
        rail.ports[0].rate = 100
    assert node.recover() is None and node.standing == "lingering"


def test_clear_of_another_card_lifts_nothing(node):
    node.set_policy("keep_busy_drains = true;")
    node.slurm_says("MIXED")
    assert relapse(node) is None
    clear(node, node.machine.rails[0].address)
    assert node.follow() is None and node.standing == "kept"


def test_entry_for_other_nodes_keeps_no_drain(railhead):
    node = SlurmNode(railhead, shapes.hgx_h100)
    node.set_policy(rest='ports = ( { model = "ConnectX-4"; role = "storage"; } );')
    node.machine.rails[1].unplug()
    assert node.follow() == "DRAIN"
    node.machine = shapes.hgx_h100()
    node.reboot()
    assert node.recover() == "UNDRAIN"
