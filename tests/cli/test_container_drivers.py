# SPDX-License-Identifier: GPL-2.0-or-later
"""Nodes whose GPU driver comes from a pod, and so only after kubelet."""
import pytest

from machines import shapes

from .gpu_node import GpuNode
from .report import fail, unknown

CONTAINER = 'drivers = "container";'


@pytest.fixture
def machine():
    return shapes.pcie_cards()


def unload_driver(machine):
    for gpu in machine.gpus:
        gpu.driver = None
    machine.modules = [name for name in machine.modules if not name.startswith("nvidia")]
    machine.processes = [name for name in machine.processes if not name.startswith("nv")]


@pytest.mark.parametrize("shape", [shapes.pcie_cards, shapes.hgx_h100])
def test_node_waits_with_one_finding_and_no_failure(railhead, shape):
    machine = shape()
    unload_driver(machine)
    report = railhead.check(machine, CONTAINER + 'gpus = { driver = "570"; };')
    assert (report.verdict, report.problems) == ("not-ready", [unknown("gpu.alive")])
    assert "waiting for a container to load the GPU driver" in report.json["reason"]


def test_gpu_that_the_driver_refused_is_a_failure(railhead, machine):
    machine.gpus[1].driver = None
    report = railhead.check(machine, CONTAINER)
    assert report.problems == [fail("gpu.alive", machine.gpus[1])]
    assert "modprobe" not in report.words("gpu.alive", machine.gpus[1])


def test_peermem_is_left_to_the_container(railhead, machine):
    machine.modules = [name for name in machine.modules if name != "nvidia_peermem"]
    assert [change[2] for change in railhead.plan(machine).changes] == ["nvidia_peermem"]
    report = railhead.plan(machine, CONTAINER)
    assert report.changes == [] and "driver.rdma.enabled" in report.words("gdr.path")


def test_library_left_on_the_host_is_not_the_one_that_jobs_get(railhead):
    node = GpuNode(railhead, version="580.65.06")
    node.nvml.node["Init"] = 18
    assert node.check().problems == [fail("gpu.driver")]
    assert node.check(CONTAINER).problems == []
