# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel log's reader, and what nic.health makes of mlx5's lines."""
import json

import pytest

from machines import shapes

from .kernel_log import DAY, LoggingNode, mlx5, xid
from .report import fail, unknown, warn

CRASH = ["poll_health:836:(pid 0): Fatal error 5 detected",
         "print_health_info:441:(pid 0): Health issue observed, unrecoverable hardware error",
         "print_health_info:453:(pid 0): hw_id 0x00000000",
         "print_health_info:457:(pid 0): synd 0x8: unrecoverable hardware error",
         "health recovery succeeded"]


@pytest.fixture
def node(railhead):
    return LoggingNode(railhead)


def test_record_counts_once_and_outlives_the_log(node):
    node.check(xid(node.gpu, 119))
    node.overwrite()
    node.log("lost")
    node.overwrite()
    node.check(xid(node.gpu, 119))
    report = node.check("eth0: link up", after=600)
    assert "Xid 119 (its firmware did not answer) 2 times, the last 10 min ago" in report.words(
        "gpu.xid", node.gpu)
    assert report.host["kernel_records_missed"] == 1
    assert node.railhead.check(report).findings == report.findings

    node.machine.files["dev/kmsg"] = None
    assert node.railhead.check(node.machine, None, "--state-dir", node.state).problems == [
        fail("gpu.xid", node.gpu)]


def test_flood_hides_no_fault_and_takes_no_room(node):
    node.log(xid(node.gpu, 48), *(xid(node.gpu, 45) for _ in range(20000)))
    report = node.check(*(xid(node.gpu, code) for code in range(200, 2000)))
    assert report.problems == [fail("gpu.xid", node.gpu)]
    assert report.function(node.gpu)["kernel_lines"] == [f"[86400.000000] {xid(node.gpu, 48)}"]
    assert (node.state / "kernel-log.json").stat().st_size < 20000


def test_cause_that_was_overwritten_is_taken_from_its_cleanups(node):
    node.log(xid(node.gpu, 119))
    node.overwrite()
    report = node.check(xid(node.gpu, 45, "channel 0x00000010 caused by previous Xid 119"))
    assert report.problems == [fail("gpu.xid", node.gpu)]


@pytest.mark.parametrize("spoil", [
    lambda state: "{", lambda state: json.dumps({**state, "next": 99})],
    ids=["damaged", "ahead-of-the-log"])
def test_log_is_read_again_for_a_digest_that_cannot_be_right(node, spoil):
    node.check("eth0: link up")
    digest = node.state / "kernel-log.json"
    digest.write_text(spoil(json.loads(digest.read_text())))
    assert node.check(xid(node.gpu, 79)).problems == [fail("gpu.xid", node.gpu)]


def test_file_of_records_may_have_properties_crlf_and_other_lines(railhead, node):
    node.machine.files["dev/kmsg"] = (
        f"\ufeff3,7,1000,-,caller=T1;{xid(node.gpu, 79, 'off')}\x1b[2J\r\n SUBSYSTEM=pci\r\n"
        f"{'x' * 100000}\n\n3,8,2000,c;{xid(node.gpus[0], 48)}")
    report = railhead.check(node.machine)
    assert report.problems == [fail("gpu.xid", gpu) for gpu in node.gpus[:2]]
    assert report.function(node.gpu)["kernel_lines"][0].endswith("79, off?[2J")


def test_output_of_dmesg_is_no_clean_log(railhead, node):
    node.machine.files["dev/kmsg"] = f"[ 12.5] {xid(node.gpu, 79)}"
    assert railhead.check(node.machine).problems == [unknown("gpu.xid")]


def test_source_without_a_log_is_skipped(railhead, small):
    report = railhead.check(small)
    assert report.statuses("gpu.xid") == report.statuses("nic.health") == {"skip"}


def test_recovered_crash_warns_for_a_day_and_keeps_its_lines(node):
    report = node.check(*(mlx5(node.rail, line) for line in CRASH))
    assert report.problems == [warn("nic.health", node.rail)]
    assert "fatal firmware error (syndrome 0x8)" in report.words("nic.health", node.rail)
    report = node.check(after=DAY)
    assert report.statuses("nic.health") == {"pass"}
    assert [line.partition("] ")[2] for line in report.function(node.rail)["kernel_lines"]] == [
        mlx5(node.rail, line) for line in CRASH if "hw_id" not in line]


def test_interface_that_a_crash_left_down_is_one_finding(node):
    node.rail.netdev_up = False
    node.rail.ports[0].down()
    assert node.check().problems == [fail("port.state", node.rail)]
    assert node.check(mlx5(node.rail, CRASH[0])).problems == [fail("nic.health", node.rail)]
    node.policy = 'checks = { warn = [ "nic.health" ]; };'
    assert node.check().problems == [warn("nic.health", node.rail), fail("port.state", node.rail)]


def test_each_kind_of_line_warns_of_its_own_rail_or_is_noise(railhead):
    node = LoggingNode(railhead, shapes.hgx_h100)
    troubles = {
        "port_module:252:(pid 0): Port module event[error]: module 0, Cable error, "
        "High Temperature": "cable or module (High Temperature)",
        "temp_warn:170:(pid 0): High temperature on sensors with bit set 0 1": "high temperature",
        "wait_func:1137:(pid 9): ACCESS_REG(0x805) timeout. Will cause a leak of a command "
        "resource": "command time out",
        "poll_health:848:(pid 0): device's health compromised - reached miss count": "heartbeats",
        CRASH[1]: "reported a firmware error",
    }
    node.log(*(mlx5(rail, line) for rail, line in zip(node.rails, troubles)),
             f"mlx5_core {node.rails[5].address} eth5: TX timeout detected")
    report = node.check(*(mlx5(node.rails[6], line) for line in [
        "mlx5_pcie_event:301:(pid 9): Detected insufficient power on the PCIe slot (27W).",
        "mlx5_cmd_out_err:779:(pid 9): ACCESS_REG(0x805) op_mod(0x1) failed, status bad operation",
        "Port module event: module 0, Cable unplugged"]))
    assert report.problems == sorted(warn("nic.health", rail) for rail in node.rails[:6])
    for rail, words in zip(node.rails, [*troubles.values(), "transmit queue"]):
        assert words in report.words("nic.health", rail)
    node.clear(node.rails[0].address)
    assert node.check().problems == sorted(warn("nic.health", rail) for rail in node.rails[1:6])
