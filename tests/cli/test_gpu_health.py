# SPDX-License-Identifier: GPL-2.0-or-later
"""The GPUs' health, once through each part. tests/integration/test_gpu_*.py have every fault."""
import pytest

from machines import shapes

from .fleets import clones, fleet_of, functions
from .gpu_node import GPU_CHECKS, GpuNode
from .report import fail, warn


@pytest.fixture
def node(railhead):
    return GpuNode(railhead)


def test_healthy_gpus_pass_and_are_covered(node):
    report = node.check()
    assert report.problems == []
    assert [report.statuses(check) for check in GPU_CHECKS] == [{"pass"}] * 3 + [{"skip"}]
    assert report.json["not_covered"] == ["the switch side", "bandwidth"]
    assert node.nvml.calls[-1] == ("node", "Shutdown")


def test_without_nvml_the_checks_are_skipped_and_not_covered(railhead, small):
    report = railhead.check(small)
    assert [report.statuses(check) for check in GPU_CHECKS] == [{"skip"}] * 4
    assert report.json["not_covered"][:2] == ["GPU memory", "NVLink"]


def test_findings_name_the_gpu_and_the_remedy_also_from_the_report(railhead, node):
    worn, hung, cut, _ = node.gpus
    node.nvml[worn]["remap_failed"] = 1
    node.nvml[hung]["field230"] = 1
    node.nvml[cut]["links"] = "111101111111111101"
    report = node.check()
    assert report.problems == [fail("gpu.health", worn), fail("gpu.health", hung),
                               fail("gpu.nvlink", cut)]
    assert "needs a replacement" in report.words("gpu.health", worn)
    assert f"--gpu-reset -i {hung.address}" in report.words("gpu.health", hung)
    message = report.finding("gpu.nvlink", cut)["message"]
    assert message.startswith(f"GPU2 ({cut.address}, ")
    assert "module 3, serial 1650000000002) has 16 NVLinks up" in message
    assert "links 4, 16 are down" in message
    assert railhead.check(report).findings == report.findings


def test_crash_of_the_library_only_warns(node):
    assert node.spoil(GetSerial="crash").check().problems == [warn("gpu.health", node.gpu)]


def test_driver_older_than_the_policy_fails(railhead, small):
    version = railhead.check(small).host["nvidia_version"]
    assert railhead.check(small, f'gpus = {{ driver = "{version}"; }};').problems == []
    report = railhead.check(small, 'gpus = { driver = "1000.1"; };')
    assert report.problems == [fail("gpu.driver")]
    assert "must be a version" in railhead.refusal(
        "validate", "--policy", railhead.file('gpus = { driver = "latest"; };'))


def test_fleet_compares_vbios_by_board_and_cliques_by_rack(railhead):
    reports = clones(GpuNode(railhead, shapes.gb200).check().json, 8)
    for report in reports[5:]:
        for gpu in functions(report, "gpu"):
            gpu.update(fabric_cluster="another rack", fabric_clique="7")
    for gpu in functions(reports[1], "gpu"):
        gpu["fabric_clique"] = "7"
    functions(reports[6], "gpu")[3]["vbios"] = "96.00.00.00.00"
    outliers = fleet_of(railhead, reports)["outliers"]
    assert {(row["host"], row["fact"], row["found"], row["usual"]) for row in outliers} == {
        ("gpu002", "nvlink_clique", "7", "32766"),
        ("gpu007", "vbios", "96.00.00.00.00", "96.00.74.00.01")}
