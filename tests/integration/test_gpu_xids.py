# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel log and NVML together: the recovery action decides, and one cause is one finding."""
import pytest

from cli.gpu_node import GpuNode
from cli.kernel_log import LoggingNode, link_error, recovery, xid
from cli.report import fail, warn
from machines import shapes


class Node(GpuNode):
    records, sequence = (), 0
    reboot = LoggingNode.reboot

    def logs(self, *texts, policy=None, arguments=()):
        """The next check, after these lines."""
        self.records = list(self.records)
        LoggingNode.log(self, *texts)
        return self.check(policy, "--state-dir", self.state_dir, *arguments)


@pytest.fixture
def node(railhead):
    return Node(railhead, shapes.gb200)


def test_recovery_action_decides_and_the_xid_explains(node):
    report = node.spoil(field230=1).logs(xid(node.gpu, 119), recovery(node.gpu, 1))
    assert report.problems == [fail("gpu.health", node.gpu)]
    assert "Xid 119" in report.words("gpu.xid", node.gpu)
    assert node.spoil(field230=0).logs().problems == []
    node.nvml.node["Init"] = 17
    assert node.logs().problems == []


def test_xid_decides_where_the_driver_offers_no_action(node):
    node.nvml.set_all(field230=None)
    assert node.logs(xid(node.gpu, 119)).problems == [fail("gpu.xid", node.gpu)]


def test_contained_memory_error_is_one_warning(node):
    report = node.spoil(uncorrected=1, remap_pending=1).logs(xid(node.gpu, 94), xid(node.gpu, 63))
    assert report.problems == [warn("gpu.health", node.gpu)]


@pytest.mark.parametrize("how", [{"policy": 'checks = { off = [ "gpu.health" ]; };'},
                                 {"arguments": ("--only", "gpu.xid")}], ids=["off", "only"])
@pytest.mark.parametrize("action, remedy", [(1, "needs a reset"), (2, "needs a reboot")])
def test_xid_that_the_driver_confirms_fails_without_gpu_health(node, how, action, remedy):
    report = node.spoil(field230=action).logs(xid(node.gpu, 119), **how)
    assert report.problems == [fail("gpu.xid", node.gpu)]
    assert remedy in report.words("gpu.xid", node.gpu)


@pytest.mark.parametrize("code, words", [(54, "power cables"), (64, "needs a replacement")])
def test_xid_of_bad_hardware_keeps_its_remedy_as_a_warning(node, code, words):
    report = node.logs(xid(node.gpu, code))
    assert report.problems == [warn("gpu.xid", node.gpu)]
    assert words in report.words("gpu.xid", node.gpu)


@pytest.mark.parametrize("check", ["gpu.alive", "gpu.health"])
def test_gpu_off_the_bus_explains_the_reboot_that_the_others_ask_for(node, check):
    node.nvml.set_all(field230=2)
    node.gpu.dead = check == "gpu.alive"
    node.spoil(GetHandleByPciBusId_v2=15)
    report = node.logs(xid(node.gpu, 79), *(recovery(gpu, 2) for gpu in node.gpus))
    assert report.problems == [fail(check, node.gpu)]
    assert "not-ready" == node.logs(arguments=("--only", "gpu.health")).verdict


@pytest.mark.parametrize("action, check", [(1, "gpu.health"), (None, "gpu.xid")])
@pytest.mark.parametrize("answers", [{"links": "0" * 18}, {"mask": 0x19a}], ids=str)
def test_fatal_link_error_explains_the_links_and_the_fabric(node, answers, action, check):
    report = node.spoil(field230=action, **answers).logs(link_error(node.gpu, "Fatal"))
    assert report.problems == [fail(check, node.gpu)]


def test_new_gpu_ends_the_hold_of_one_that_kept_falling_off_the_bus(node):
    """Its serial number can be read only between the faults."""
    for _ in range(3):
        node.gpu.dead = True
        node.logs(xid(node.gpu, 79))
        node.reboot()
        node.gpu.dead = False
        report = node.logs("Linux version 6.8")
    assert report.problems == [fail("gpu.xid", node.gpu)]
    node.reboot()
    assert node.spoil(serial=1659999999999).logs("Linux version 6.8").problems == []


def test_reboot_that_all_gpus_ask_for_is_one_warning_in_a_trial(node):
    node.nvml.set_all(field230=2)
    report = node.logs(xid(node.gpu, 119), *(recovery(gpu, 2) for gpu in node.gpus),
                       policy='checks = { warn = [ "gpu.health", "gpu.xid" ]; };')
    assert report.problems == [warn("gpu.health")]
