# SPDX-License-Identifier: GPL-2.0-or-later
"""Healthy nodes on which the users of other GPU checkers have reported alarms."""
import subprocess
import time

import pytest

from cli.gpu_node import GPU_CHECKS, GpuNode
from cli.report import Report, fail
from cli.runner import BINARY, environment
from machines import shapes

from gpu_shapes import bridged_cards, guest_with

WITH_NVIDIA = [shape for shape in shapes.BARE_METAL + shapes.GUESTS
               if any(gpu.driver == "nvidia" for gpu in shape().gpus)]


@pytest.mark.parametrize("shape", WITH_NVIDIA)
def test_every_platform_is_ready_and_needs_no_imex_or_dcgm_daemon(railhead, shape):
    node = GpuNode(railhead, shape)
    assert not any("imex" in name or "hostengine" in name for name in node.machine.processes)
    report = node.check()
    assert (report.problems, report.statuses("gpu.health")) == ([], {"pass"})
    assert node.check(node.output("init")).problems == []


def test_links_that_still_train_after_a_reboot_are_waited_for(railhead):
    node = GpuNode(railhead, shapes.gb200)
    node.machine.uptime = 70
    node.nvml.set_all(links="0" * 18, state=2)
    early = node.check()
    assert early.problems == [fail("gpu.nvlink", gpu) for gpu in node.gpus]
    assert "only just booted" in early.words("gpu.nvlink", node.gpu)
    with subprocess.Popen([BINARY, "check", "--json", "--wait", "60", *node.options()], text=True,
                          env=environment(**node.nvml.save()), stdout=subprocess.PIPE) as run:
        for answers in {"links": "1" * 18}, {"state": 3}:
            rounds = node.nvml.calls.count(("node", "Shutdown"))
            while node.nvml.calls.count(("node", "Shutdown")) < rounds + 2:
                assert run.poll() is None
                time.sleep(0.05)
            node.nvml.set_all(**answers)
            node.nvml.save()
        report = Report.parse(run.communicate()[0])
    assert (report.problems, report.statuses("gpu.fabric")) == ([], {"pass"})


@pytest.mark.parametrize("bridged", [0, 2])
def test_cards_without_a_bridge_list_their_links_as_down(railhead, bridged):
    node = GpuNode(railhead, bridged_cards)
    for index, gpu in enumerate(node.gpus):
        node.nvml[gpu]["links"] = ("1" if index < bridged else "0") * 12
    assert node.check().problems == []


@pytest.mark.parametrize("shape, answers, check", [
    (shapes.dgx_a100, {"links": "1" * 12 + "0" * 6}, "gpu.nvlink"),
    (shapes.hgx_b200, {"links": "1" * 18 + "0" * 18}, "gpu.nvlink"),
    (shapes.hgx_b200, {"links": "2" * 18}, "gpu.nvlink"),
    (shapes.gb200, {"mask": 0xaa}, "gpu.fabric"),
    (shapes.gb300, {"mask": 0x11aa}, "gpu.fabric"),
    (shapes.hgx_h100, {"mask": 0x80, "clique": 0, "cluster": 0}, "gpu.fabric"),
    (shapes.pcie_cards, {"rows": 8, "corrected": 9000, "uncorrected_ever": 5}, "gpu.health"),
    (shapes.pcie_cards, {"GetSramEccErrorStatus": 4}, "gpu.health"),
], ids=lambda value: getattr(value, "__name__", str(value)))
def test_answers_that_only_look_bad(railhead, shape, answers, check):
    node = GpuNode(railhead, shape)
    node.nvml.set_all(**answers)
    report = node.check()
    assert (report.problems, report.statuses(check)) == ([], {"pass"})


@pytest.mark.parametrize("state", [0, None])
@pytest.mark.parametrize("shape", [guest_with(1), shapes.pcie_cards, shapes.gh200,
                                   shapes.four_gpu_board])
def test_fabric_that_is_not_supported(railhead, shape, state):
    node = GpuNode(railhead, shape)
    node.nvml.set_all(state=state)
    report = node.check()
    assert (report.problems, report.statuses("gpu.fabric")) == ([], {"skip"})


@pytest.mark.parametrize("reasons", [0x1, 0x2, 0x4, 0x8, 0x20, 0x2c], ids=hex)
def test_power_cap_and_soft_slowdowns_of_a_busy_gpu(railhead, reasons):
    node = GpuNode(railhead, shapes.pcie_cards)
    node.nvml.set_all(clocks=reasons)
    assert [node.check_after(200).problems for _ in range(3)] == [[]] * 3


def test_recoveries_that_worked_on_blackwell(railhead):
    node = GpuNode(railhead, shapes.gb200)
    node.check_after(0)
    assert node.spoil(field213=30).check_after(200).problems == []


def turn_mig_on(node):
    node.spoil(mig=1, rows=None)


def turn_nvlink_off(node):
    node.machine.files["proc/driver/nvidia/params"] = "EnableMSI: 1\nNvLinkDisable: 1"


def share_gpus(node):
    node.nvml.set_all(virtualization=2)


@pytest.mark.parametrize("shape, design", [
    (shapes.hgx_h100, turn_mig_on), (shapes.hgx_h100, turn_nvlink_off),
    (shapes.qemu_guest, share_gpus), (guest_with(1), repr), (guest_with(4), repr)])
def test_links_that_are_down_by_design(railhead, shape, design):
    node = GpuNode(railhead, shape)
    node.nvml.set_all(links="0" * 18, state=1)
    design(node)
    report = node.check()
    assert report.problems == []
    assert report.statuses("gpu.nvlink") == report.statuses("gpu.fabric") == {"skip"}


@pytest.mark.parametrize("code", [3, 4, 9, 17])
def test_checker_that_cannot_reach_the_driver_blames_no_node(railhead, code):
    node = GpuNode(railhead)
    node.nvml.node["Init"] = code
    report = node.check()
    assert report.verdict == "ready"
    assert [report.statuses(check) for check in GPU_CHECKS] == [{"skip"}] * 4
    assert f"code {code}" in report.words("gpu.health")
    assert report.json["not_covered"][:2] == ["GPU memory", "NVLink"]
