# SPDX-License-Identifier: GPL-2.0-or-later
"""When NVML is asked, and what becomes of a run when it is old, slow, hung or crashing."""
import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from cli.gpu_node import GPU_CHECKS, GpuNode
from cli.report import fail, warn
from cli.slurm_node import SlurmNode
from machines import STUCK, shapes

from gpu_shapes import bridged_cards

QUICKLY = ("--read-timeout", "3")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, for a mount namespace")


@pytest.fixture
def node(railhead):
    return GpuNode(railhead)


@pytest.mark.parametrize("driver", [470, 535, 570])
def test_old_library_gives_what_it_has(railhead, driver):
    node = GpuNode(railhead, shapes.dgx_a100, driver=driver)
    node.nvml.set_all(field230=None)
    report = node.check()
    assert (report.problems, report.statuses("gpu.nvlink")) == ([], {"pass"})
    assert report.function(node.gpu)["recovery_action"] is None
    assert node.spoil(clocks=0x40).check().problems == [warn("gpu.health", node.gpu)]
    assert node.spoil(remap_failed=1).check().problems == [fail("gpu.health", node.gpu)]


def test_library_that_cannot_find_a_gpu_is_not_started(railhead):
    node = GpuNode(railhead, driver=300)
    report = node.check()
    assert (report.verdict, node.nvml.calls) == ("ready", [])
    assert "too old" in report.words("gpu.health")


def test_file_that_is_no_library(railhead, small_tree, tmp_path):
    (tmp_path / "libnvidia-ml.so.1").write_text("cut short")
    report = railhead.report("check", "--root", small_tree, env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert (report.verdict, report.statuses("gpu.health")) == ("ready", {"skip"})
    assert "cannot be loaded" in report.words("gpu.health")


@pytest.fixture
def small_tree(railhead, node):
    return railhead.tree(node.machine)


@pytest.mark.parametrize("code, problem", [(999, warn), (10, warn), (15, fail), (8, fail)])
def test_library_that_does_not_start(node, code, problem):
    node.nvml.node["Init"] = code
    assert node.check().problems == [problem("gpu.health")]


def test_library_has_longer_than_a_device(node):
    """A device has half of the time, which is under 3 s here, and the library two thirds."""
    node.nvml.node.update(Init="nap", Shutdown="nap")
    node.spoil(GetSerial="nap")
    report = node.check(None, "--read-timeout", "5.9")
    assert (report.problems, report.statuses("gpu.health")) == ([], {"pass"})


def test_library_runs_beside_the_other_readers(node):
    """The library and the read of a port's firmware each wait for the other, at a pipe."""
    rail = node.machine.rails[0]
    rail.files[f"infiniband/{rail.rdma}/fw_ver"] = STUCK
    node.nvml.node["pipe"] = node.tree.root / rail.path / f"infiniband/{rail.rdma}/fw_ver"
    report = node.check()
    assert report.host["nvml"] == "answered"
    assert "lost_read" not in report.function(rail)


@pytest.mark.parametrize("fate, words", [("hang", "did not return in time"), ("crash", "crashed")])
@pytest.mark.parametrize("call", ["Init", "Shutdown"])
def test_lost_worker_warns_once_and_costs_no_other_fact(node, call, fate, words):
    node.nvml.node[call] = fate
    node.machine.rails[1].train(width=8)
    report = node.check_after(0, *QUICKLY)
    assert report.problems == [warn("gpu.health"), fail("pcie.link", node.machine.rails[1])]
    assert words in report.words("gpu.health")
    assert report.statuses("port.state") == {"pass"}


def test_fault_that_was_read_before_a_hang_stands(railhead, node):
    node.nvml[node.gpus[0]]["field230"] = 1
    report = node.spoil(GetRemappedRows="hang").check(None, *QUICKLY)
    assert report.problems == [fail("gpu.health", node.gpus[0]), warn("gpu.health", node.gpu)]
    assert report.json["not_covered"][:2] == ["GPU memory", "NVLink"]
    assert railhead.check(report).findings == report.findings


def test_worker_that_still_sleeps_fails_the_node_and_gets_no_company(node):
    """This process stands in for it."""
    start_time = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]
    node.state_dir.mkdir()
    (node.state_dir / "stuck-nvml").write_text(f"{os.getpid()} {start_time}\n")
    assert (node.check_after(0).problems, node.nvml.calls) == ([fail("gpu.health")], [])
    (node.state_dir / "stuck-nvml").write_text(f"{os.getpid()} 1\n")
    assert node.check_after(200).problems == []


def test_library_is_not_started_without_the_driver(node):
    node.machine.modules -= {"nvidia", "nvidia_uvm", "nvidia_peermem"}
    for gpu in node.gpus:
        gpu.driver = None
    report = node.check()
    assert [report.statuses(check) for check in GPU_CHECKS] == [{"skip"}] * 4
    assert node.nvml.calls == []


def start_gpus(node, count=4):
    for gpu in node.gpus[:count]:
        gpu.files["msi_irqs/210"] = "msix"


def run_persistenced(node, *arguments):
    node.machine.files.update({"proc/90/comm": "nvidia-persiste",
                               "proc/90/cmdline": "\0".join(["nvidia-persistenced", *arguments])})


def suspend_one(node):
    run_persistenced(node)
    node.gpu.files["power/runtime_status"] = "suspended"


@pytest.mark.parametrize("prepare, asked", [
    (repr, False),
    (start_gpus, True),
    (lambda node: start_gpus(node, 3), False),
    (run_persistenced, True),
    (lambda node: run_persistenced(node, "--no-persistence-mode"), False),
    (suspend_one, False)], ids=range(6))
def test_sleeping_gpus_are_not_woken(node, prepare, asked):
    node.machine.files["sys/module/nvidia/refcnt"] = 0
    prepare(node)
    report = node.check()
    assert (report.verdict, bool(node.nvml.calls)) == ("ready", asked)
    assert asked or "nvidia-persistenced" in report.words("gpu.health")


def test_report_is_judged_without_the_library(railhead, node):
    report = node.check()
    calls = node.nvml.calls
    node.spoil(field230=1)
    again = railhead.report("check", *railhead.options(report), env=node.nvml.save())
    assert (again.problems, node.nvml.calls) == ([], calls)


@needs_root
@pytest.mark.parametrize("sign", ["device file", "PCI device"])
def test_capture_never_gets_the_health_of_this_machines_gpus(railhead, node, small_tree, sign):
    show_gpu = {"device file": "mount -t tmpfs tmpfs /dev && touch /dev/null /dev/nvidia0",
                "PCI device": f"mount --bind {shlex.quote(str(small_tree))}/sys /sys"}[sign]
    node.spoil(field230=1)
    report = railhead.report("check", "--root", small_tree, env=node.nvml.save(), wrapper=[
        "unshare", "--mount", "sh", "-c", f'{show_gpu} && exec "$@"', "sh"])
    assert (report.verdict, report.statuses("gpu.health")) == ("ready", {"skip"})
    assert node.nvml.calls == []


def test_init_pins_the_driver_and_the_links_of_bridged_cards(railhead):
    node = GpuNode(railhead, bridged_cards)
    node.nvml.set_all(links="1" * 12)
    policy = node.output("init")
    assert f'driver = "{node.check().host["nvidia_version"]}";' in policy
    for links in "0" * 12, None:
        node.nvml.set_all(links=links)
        assert node.check(policy).problems == [fail("gpu.nvlink", gpu) for gpu in node.gpus]


def test_metrics(railhead):
    node = GpuNode(railhead, shapes.gb200)
    node.spoil(field230=4, uncorrected=2, rows=5, clocks=0x80, links="0" + "1" * 17, state=2,
               serial='a"b\\c')
    document = json.loads(node.output("export", "prometheus", "--json"))

    def samples(gpu):
        return {metric["name"].removeprefix("railhead_gpu_"): sample
                for metric in document["metrics"] if metric["name"].startswith("railhead_gpu_")
                for sample in metric["samples"] if sample["labels"]["address"] == gpu.address}

    assert {name: sample["value"] for name, sample in samples(node.gpu).items()} == {
        "info": 1, "recovery_action": 4, "uncorrected_errors": 2, "retired_memory_blocks": 5,
        "slowed": 1, "nvlinks_up": 17, "fabric_joined": 0}
    assert samples(node.gpu)["info"]["labels"]["serial"] == 'a"b\\c'
    assert samples(node.gpus[0])["fabric_joined"]["value"] == 1


@pytest.mark.parametrize("check, answers", [("gpu.health", {"field230": 1}),
                                            ("gpu.nvlink", {"links": "0" * 18})])
def test_drain_stays_while_the_gpus_are_not_asked(railhead, node, check, answers):
    """Without persistence they fall asleep as soon as the drained node's last job has ended."""
    slurm = SlurmNode(railhead, shapes.four_gpu_board)
    healthy = dict(node.nvml[node.gpu])

    def health(after):
        variables = [f"{name}={value}" for name, value in node.nvml.save().items()]
        return slurm.follow(after=after, wrapper=["env", *variables])

    node.spoil(**answers)
    assert health(0) == "DRAIN"
    assert f"GPU2 {check}" in slurm.calls[-1]
    slurm.machine.files["sys/module/nvidia/refcnt"] = 0
    assert [health(400) for _ in range(3)] == [None] * 3
    del slurm.machine.files["sys/module/nvidia/refcnt"]
    node.spoil(**healthy)
    assert "UNDRAIN" in [health(400) for _ in range(2)]


@pytest.mark.parametrize("fault", [{"field230": 1}, {"links": "0" * 18}, {"state": 1}], ids=str)
@pytest.mark.parametrize("index, cover", [(1, {"GetSerial": "crash"}),
                                          (2, {"GetHandleByPciBusId_v2": 4})], ids=str)
def test_drain_stays_while_only_other_gpus_answer(railhead, node, fault, index, cover):
    slurm = SlurmNode(railhead, shapes.four_gpu_board)

    def health(after):
        variables = [f"{name}={value}" for name, value in node.nvml.save().items()]
        return slurm.follow(after=after, wrapper=["env", *variables])

    node.spoil(**fault)
    assert health(0) == "DRAIN"
    node.nvml[node.gpus[index]].update(cover)
    assert [health(400) for _ in range(3)] == [None] * 3


def test_wait_outlasts_a_worker_that_is_only_slow(node):
    """Starting GPUs can keep one in the kernel for half a minute of a healthy boot."""
    node.state_dir.mkdir()
    node.options()
    with subprocess.Popen(["sleep", "1"]) as worker:
        start_time = Path(f"/proc/{worker.pid}/stat").read_text().split()[21]
        (node.state_dir / "stuck-nvml").write_text(f"{worker.pid} {start_time}\n")
        assert node.check_after(0, "--wait", "60").problems == []
    calls = len(node.nvml.calls)
    assert node.spoil(field230=1).check_after(0, "--wait", "5").verdict == "not-ready"
    assert node.nvml.calls[calls:].count(("node", "Init")) == 1


def test_library_without_a_call_for_links_is_a_skip_under_any_policy(node):
    node.nvml.set_all(field165=None, GetNvLinkState=13)
    report = node.check("gpus = { nvlinks = 18; };")
    assert (report.problems, report.statuses("gpu.nvlink")) == ([], {"skip"})
    assert "too old" in report.words("gpu.nvlink", node.gpu)
    assert node.railhead.check(report).findings == report.findings


def test_library_is_not_started_where_the_policy_turns_its_checks_off(node):
    def turn_off(checks):
        return node.check(f"checks = {{ off = {json.dumps(checks)}; }};")

    assert (turn_off(GPU_CHECKS).verdict, node.nvml.calls) == ("ready", [])
    assert turn_off(GPU_CHECKS[1:]).statuses("gpu.driver") == {"pass"}
