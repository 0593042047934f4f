# SPDX-License-Identifier: GPL-2.0-or-later
"""Each fault that a GPU's driver can tell of, through a stand-in for NVML and amdgpu's files."""
import pytest

from cli.gpu_node import GpuNode
from cli.report import fail, warn
from cli.slurm_node import SlurmNode
from machines import STUCK, parts, shapes

from gpu_shapes import bridged_cards, guest_with, unlisted_board, v100_guest

RESET, REBOOT, REPLACE = "needs a reset", "needs a reboot", "needs a replacement"
FIND = "GetHandleByPciBusId_v2"


@pytest.fixture
def node(railhead):
    return GpuNode(railhead)


@pytest.mark.parametrize("answers, problem, words", [
    ({"field230": 1}, fail, RESET),
    ({"field230": 2}, fail, REBOOT),
    ({"field230": 4}, fail, RESET),
    ({"field230": 3}, warn, "traffic with other GPUs"),
    ({"field230": 5}, warn, "action 5"),
    ({"remap_failed": 1}, fail, REPLACE),
    ({"remap_failed": 1, "field230": 1, "uncorrected": 3}, fail, REPLACE),
    ({"sram_exceeded": 1}, fail, REPLACE),
    ({FIND: 8}, fail, "power cables"),
    ({FIND: 11}, fail, REBOOT),
    ({FIND: 15}, fail, REBOOT),
    ({FIND: 16}, fail, RESET),
    ({FIND: 999}, fail, REBOOT),
    ({FIND: 6}, warn, "does not know"),
    ({"GetRemappedRows": 15}, fail, "serial 1650000000002"),
    ({"GetFieldValues": 16}, fail, RESET),
    ({"GetGpuFabricInfo": 15}, fail, REBOOT),
    ({"GetRemappedRows": 999}, warn, "an error for its remapped rows"),
    ({"remap_pending": 1}, warn, RESET),
    ({"retirement_pending": 1}, warn, REBOOT),
    ({"tpc_repair": 1}, warn, RESET),
    ({"channel_repair": 1}, warn, RESET),
    ({"uncorrected": 2}, warn, "2 uncorrected errors"),
    ({"uncorrected": 2 ** 64 - 1}, warn, "uncorrected errors"),
    ({"clocks": 0x48}, warn, "too hot"),
    ({"clocks": 0x88}, warn, "power brake"),
], ids=str)
def test_health(railhead, node, answers, problem, words):
    report = node.spoil(**answers).check()
    assert report.problems == [problem("gpu.health", node.gpu)]
    assert words in report.words("gpu.health", node.gpu)
    assert railhead.check(report).findings == report.findings


def test_reboot_that_every_gpu_asks_for_is_one_finding(node):
    node.nvml.set_all(field230=2)
    report = node.check()
    assert report.problems == [fail("gpu.health")]
    assert REBOOT in report.words("gpu.health")


def test_slowdown_counts_from_the_second_run_in_a_row(node):
    slowed = [warn("gpu.health", node.gpu)]
    for clocks, problems in (0x80, []), (0, []), (0x80, []), (0x80, slowed), (0x40, slowed):
        assert node.spoil(clocks=clocks).check_after(200).problems == problems
    node.spoil(clocks=0x80).check_after(200)
    node.machine.boot_id = node.machine.boot_id.replace("1", "9")
    assert node.check_after(0).problems == []


def test_pcie_replays_count_by_their_rate(node):
    assert node.spoil(replays=10 ** 6).check_after(0).problems == []
    assert node.spoil(replays=10 ** 6 + 150).check_after(300).problems == []
    assert node.spoil(replays=10 ** 6 + 400).check_after(60).problems == [
        warn("gpu.health", node.gpu)]


def test_library_of_another_version_is_one_failure(railhead):
    node = GpuNode(railhead, version="580.65.06")
    node.nvml.node["Init"] = 18
    report = node.check()
    assert report.problems == [fail("gpu.driver")]
    assert "580.65.06 do not match the loaded driver " + report.host["nvidia_version"] in (
        report.words("gpu.driver"))


def test_name_of_the_library_counts_only_where_it_was_not_started(railhead):
    node = GpuNode(railhead, version="580.65.06")
    assert node.check().problems == []
    node.machine.files["sys/module/nvidia/refcnt"] = 0
    assert node.check().problems == [warn("gpu.driver")]


@pytest.mark.parametrize("shape, links, words", [
    (shapes.hgx_b200, "0" * 18, "has 0 NVLinks up, and this model has 18"),
    (shapes.hgx_b200, None, "has 0 NVLinks up"),
    (shapes.hgx_h100, "1" * 17 + "0", "link 17 is down"),
    (shapes.dgx_a100, "0" + "1" * 11, "this model has 12"),
    (shapes.gb200, "00" + "2" * 16, "NVLink switches"),
    (shapes.flat_guest, "1" * 16 + "00", "has 16 NVLinks up"),
])
def test_links_down_on_a_board(railhead, shape, links, words):
    node = GpuNode(railhead, shape).spoil(links=links)
    report = node.check()
    assert report.problems == [fail("gpu.nvlink", node.gpu)]
    assert words in report.words("gpu.nvlink", node.gpu)


def test_links_that_every_gpu_lacks(node):
    node.nvml.set_all(links="1" * 12 + "0" * 6)
    assert node.check().problems == [fail("gpu.nvlink", gpu) for gpu in node.gpus]


@pytest.mark.parametrize("shape", [v100_guest, unlisted_board])
def test_unlisted_model_is_compared_with_its_siblings(railhead, shape):
    node = GpuNode(railhead, shape)
    node.nvml.set_all(links="111111")
    assert node.check().problems == []
    assert node.spoil(links="110011").check().problems == [fail("gpu.nvlink", node.gpu)]


@pytest.mark.parametrize("links", ["1" * 8 + "0" * 4, "0" * 12])
def test_cards_that_differ_warn_unless_the_policy_gives_a_count(railhead, links):
    node = GpuNode(railhead, bridged_cards)
    node.nvml.set_all(links="1" * 12)
    node.spoil(links=links)
    assert node.check().problems == [warn("gpu.nvlink", node.gpu)]
    assert node.check("gpus = { nvlinks = 12; };").problems == [fail("gpu.nvlink", node.gpu)]
    assert node.check("gpus = { nvlinks = 0; };").problems == []


def test_policy_has_a_small_guest_judged(railhead):
    node = GpuNode(railhead, guest_with(4)).spoil(links="1" * 17 + "0")
    assert node.check("gpus = { nvlinks = 18; };").problems == [fail("gpu.nvlink", node.gpu)]


@pytest.mark.parametrize("shape, field", [(shapes.four_gpu_board, "field162"),
                                          (shapes.gb200, "field214")])
def test_link_that_drops_out_warns_for_ten_minutes(railhead, shape, field):
    node = GpuNode(railhead, shape)
    assert node.spoil(**{field: 40}).check_after(0).problems == []
    assert node.spoil(**{field: 41}).check_after(200).problems == [warn("gpu.nvlink", node.gpu)]
    assert node.check_after(700).problems == []


def test_dead_gpu_is_not_asked_nor_blamed_on_its_peers(node):
    node.gpu.dead = True
    node.nvml.set_all(links="1" * 12 + "0" * 6)
    assert node.check().problems == [fail("gpu.alive", node.gpu)]
    assert {owner for owner, _ in node.nvml.calls} == {
        "node", *(gpu.address for gpu in node.gpus if gpu is not node.gpu)}
    node.nvml.node["Init"] = 15
    assert node.check().problems == [fail("gpu.alive", node.gpu)]


@pytest.mark.parametrize("answers, problem, words", [
    ({"state": 1}, fail, "not started"),
    ({"state": 2}, fail, "in progress"),
    ({"status": 999}, fail, "code 999"),
    ({"mask": 0x19a}, fail, "route to it is unhealthy"),
    ({"mask": 0x4aa}, fail, "no partition"),
    ({"mask": 0xfaa}, fail, "configuration is wrong"),
    ({"summary": 2}, fail, "unhealthy"),
    ({"mask": 0x1a9}, warn, "bandwidth is degraded"),
    ({"mask": 0x1a6}, warn, "being recovered"),
    ({"mask": 0x16a}, warn, "timed out"),
    ({"summary": 3}, warn, "capacity"),
    ({"state": 0}, warn, "no NVLink domain"),
    ({"cluster": 0}, warn, "no NVLink domain"),
    ({"clique": 2 ** 32 - 1}, warn, "clique"),
], ids=str)
def test_fabric_of_a_tray_whose_links_are_all_up(railhead, answers, problem, words):
    node = GpuNode(railhead, shapes.gb200).spoil(**answers)
    report = node.check()
    assert report.problems == [problem("gpu.fabric", node.gpu)]
    assert words in report.words("gpu.fabric", node.gpu)


@pytest.mark.parametrize("driver", [535, 570, 595])
@pytest.mark.parametrize("answers", [{"state": 2}, {"status": 3}], ids=str)
def test_gpu_that_did_not_register_with_a_running_fabric_manager(railhead, driver, answers):
    node = GpuNode(railhead, shapes.hgx_h100, driver=driver).spoil(**answers)
    report = node.check()
    assert report.statuses("host.fabric_manager") == {"pass"}
    assert report.problems == [fail("gpu.fabric", node.gpu)]


def test_one_cause_in_the_fabric_is_one_finding(railhead):
    node = GpuNode(railhead, shapes.hgx_h100).spoil(state=2, links="0" * 18)
    assert node.check().problems == [fail("gpu.nvlink", node.gpu)]
    node.machine.processes.remove("nv-fabricmanager")
    assert node.check().problems == [fail("host.fabric_manager")]
    assert node.check(None, "--only", "gpu.fabric").problems == [fail("gpu.fabric", node.gpu)]


def pages(*states):
    return "\n".join(f"0x{page:08x} : 0x00001000 : {state}" for page, state in enumerate(states))


@pytest.fixture
def instinct():
    machine = shapes.mi300x()
    for index, gpu in enumerate(machine.gpus):
        assert gpu.part == parts.MI300X
        gpu.files.update({"ras/umc_err_count": "ue: 0\nce: 912\nde: 0", "xgmi_error": STUCK,
                          "ras/gfx_err_count": "ue: 0\nce: 0", "ras/gpu_vram_bad_pages": "",
                          "serial_number": f"69230000{index}", "vbios_version": "113-M3000100-102"})
    return machine


def test_amd_gpu_with_corrected_errors_and_retired_pages_passes(railhead, instinct):
    instinct.gpus[2].files["ras/gpu_vram_bad_pages"] = pages("R", "R")
    report = railhead.check(instinct)
    assert (report.problems, report.statuses("gpu.health")) == ([], {"pass"})
    assert report.function(instinct.gpus[2])["pages_retired"] == 2
    assert "GPU memory" not in report.json["not_covered"]


@pytest.mark.parametrize("name, text, problem, words", [
    ("umc_err_count", "ue: 2\nce: 0\nde: 0", warn, "2 uncorrected errors"),
    ("aca_xgmi_wafl", "ue: 1\r\nce: 0\r\n", warn, "1 uncorrected error"),
    ("umc_err_count", "Query currently inaccessible", warn, "has no reading"),
    ("umc_err_count", "ue: -4", warn, "has no reading"),
    ("gpu_vram_bad_pages", pages("R", "P"), warn, REBOOT),
    ("gpu_vram_bad_pages", pages(*"R" * 500, "F"), fail, REPLACE),
], ids=range(6))
def test_amd_gpu(railhead, instinct, name, text, problem, words):
    gpu = instinct.gpus[2]
    gpu.files[f"ras/{name}"] = text
    report = railhead.check(instinct)
    assert report.problems == [problem("gpu.health", gpu)]
    assert words in report.words("gpu.health", gpu)
    assert "serial 692300002" in report.words("gpu.health", gpu)


def test_amd_gpu_that_sleeps_is_not_read(railhead, instinct):
    gpu = instinct.gpus[2]
    gpu.files.update({"power/runtime_status": "suspended", "ras/umc_err_count": STUCK})
    report = railhead.check(instinct)
    assert report.problems == []
    assert "asleep" in report.words("gpu.health", gpu)
    assert "GPU memory" in report.json["not_covered"]


def test_drain_stays_while_an_amd_gpu_sleeps(railhead, instinct):
    slurm = SlurmNode(railhead, lambda: instinct)
    instinct.gpus[2].files["ras/gpu_vram_bad_pages"] = pages("F")
    assert slurm.follow() == "DRAIN"
    instinct.gpus[2].files["power/runtime_status"] = "suspended"
    assert slurm.recover() is None


@pytest.mark.parametrize("answers, problem", [({"field144": 1, "field145": 0}, warn),
                                              ({"field144": 0, "field145": 1}, fail)], ids=str)
def test_bad_rows_of_a_gpu_under_mig(node, answers, problem):
    report = node.spoil(mig=1, rows=None, **answers).check()
    assert report.problems == [problem("gpu.health", node.gpu)]


def test_gpu_that_a_job_may_not_see_is_not_sent_to_a_reboot(node):
    words = node.spoil(**{FIND: 6}).check().words("gpu.health", node.gpu)
    assert "inside a job" in words and REBOOT not in words


def test_driver_that_was_rolled_back_names_the_key_that_init_pinned(node):
    policy = node.output("init")
    node.machine.files["sys/module/nvidia/version"] = "535.261.03"
    report = node.check(policy)
    assert report.problems == [fail("gpu.driver")]
    assert "lower `gpus.driver`" in report.words("gpu.driver")
