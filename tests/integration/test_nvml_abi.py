# SPDX-License-Identifier: GPL-2.0-or-later
"""Our idea of NVML against NVIDIA's own header, Python binding and library. None is installed."""
import json
import os
import re
import sys

import pytest

from cli.gpu_node import GPU_CHECKS, GpuNode
from machines import shapes

from harness import HERE, REPOSITORY, from_conda_forge, run
from nvidia_parts import Unavailable, unpack

pytestmark = pytest.mark.slow

OURS = "".join((REPOSITORY / name).read_text()
               for name in ("probes/facts/gpu.h", "probes/gpu/nvml_abi.h"))
CALLS = dict(re.findall(r"^\tCALL\((\w+), ([^)]*)\)", OURS, re.M))
PREFIXES = {"CODE_": "NVML_ERROR_", "RECOVERY_": "NVML_GPU_RECOVERY_ACTION_",
            "FABRIC_": "NVML_GPU_FABRIC_STATE_", "HEALTH_": "NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_",
            "SUMMARY_": "NVML_GPU_FABRIC_HEALTH_SUMMARY_", "FIELD_": "NVML_FI_DEV_",
            "VALUE_": "NVML_VALUE_TYPE_"}
THROUGH_THE_BINDING = """
import ctypes, json, sys
from pynvml import *
nvmlInit()
gpu = nvmlDeviceGetHandleByPciBusId(sys.argv[1])
fabric = c_nvmlGpuFabricInfo_v3_t()
nvmlDeviceGetGpuFabricInfoV(gpu, ctypes.byref(fabric))
sram = c_nvmlEccSramErrorStatus_v1_t()
nvmlDeviceGetSramEccErrorStatus(gpu, ctypes.byref(sram))
[action] = nvmlDeviceGetFieldValues(gpu, [NVML_FI_DEV_GET_GPU_RECOVERY_ACTION])
links = nvmlDeviceGetFieldValues(gpu, [(NVML_FI_DEV_NVLINK_GET_STATE, n) for n in range(18)])
corrected, uncorrected, pending, failed = nvmlDeviceGetRemappedRows(gpu)
print(json.dumps({
    "gpu_serial": nvmlDeviceGetSerial(gpu), "vbios": nvmlDeviceGetVbiosVersion(gpu),
    "recovery_action": action.value.uiVal, "sram_exceeded": bool(sram.bThresholdExceeded),
    "remapped_rows": corrected + uncorrected, "remap_pending": bool(pending),
    "remap_failed": bool(failed),
    "uncorrected_errors": nvmlDeviceGetTotalEccErrors(gpu, NVML_MEMORY_ERROR_TYPE_UNCORRECTED,
                                                      NVML_VOLATILE_ECC),
    "nvlinks_down": [n for n, link in enumerate(links)
                     if link.value.uiVal == NVML_NVLINK_STATE_INACTIVE],
    "fabric_state": fabric.state, "fabric_clique": str(fabric.cliqueId),
    "fabric_health": f"{fabric.healthMask:#06x}", "fabric_summary": fabric.healthSummary}))
"""


@pytest.fixture(scope="module")
def conda(tmp_path_factory):
    return from_conda_forge(tmp_path_factory.mktemp("conda") / "nvml", "cuda-nvml-dev>=13.2",
                            "nvidia-ml-py>=13.595")


@pytest.fixture
def header(conda):
    return next(conda.glob("targets/*/include/nvml.h"))


def test_sizes_offsets_and_numbers_are_nvidias(header, tmp_path):
    lines = [f'#include "{HERE}/nvml_abi.c"']
    for ours, theirs in PREFIXES.items():
        members = re.findall(rf"^\t{ours}(\w+)", OURS, re.M)
        assert members
        lines += [f"SAME({ours}{member}, {theirs}{member});" for member in members]
    (tmp_path / "compare.c").write_text("\n".join(lines) + "\n")
    run("cc", "-fsyntax-only", "-I", header.parent, "-I", REPOSITORY, tmp_path / "compare.c")


def kinds(parameters):
    """Enums are as wide as an int, and the structs are compared above."""
    return [("pointer to " if "*" in parameter else "")
            + next((kind for kind in ("long long", "char") if kind in parameter), "other")
            for parameter in parameters.split(",")]


def test_calls_take_what_nvidia_declares(header):
    declared = dict(re.findall(r"DECLDIR nvmlDevice(\w+) ?\(nvmlDevice_t \w+,([^)]*)\)",
                               header.read_text()))
    assert len(CALLS) > 15
    assert {name: kinds(declared[name]) for name in CALLS} == {
        name: kinds(parameters) for name, parameters in CALLS.items()}


def test_nvidias_binding_reads_from_the_stand_in_what_railhead_does(railhead, conda):
    node = GpuNode(railhead, shapes.gb200)
    node.spoil(field230=4, sram_exceeded=1, rows=7, remap_pending=1, uncorrected=3,
               uncorrected_ever=9, links="120" * 6, mask=0x19a, summary=3, clique=2 ** 31 + 5)
    binding = next(conda.rglob("pynvml.py")).parent
    theirs = json.loads(run(sys.executable, "-B", "-c", THROUGH_THE_BINDING, node.gpu.address,
                            env={**node.nvml.save(), "PYTHONPATH": str(binding)}).splitlines()[-1])
    ours = node.check().function(node.gpu)
    assert {name: ours[name] for name in theirs} == theirs


@pytest.fixture(scope="module")
def debians_library(tmp_path_factory):
    try:
        root = unpack(tmp_path_factory.mktemp("debian"), "non-free", ["libnvidia-ml1"])
    except Unavailable as why:
        pytest.skip(f"cannot fetch Debian's libnvidia-ml1: {why}")
    return next(root.rglob("libnvidia-ml.so.1"))


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give the library a /dev of its own")
def test_debians_library_without_a_driver_is_a_clean_skip(railhead, debians_library):
    node = GpuNode(railhead)
    private_dev = 'mount -t tmpfs tmpfs /dev && mknod /dev/null c 1 3 && exec "$@"'
    report = railhead.report("check", *node.options(),
                             env={"LD_LIBRARY_PATH": str(debians_library.parent)},
                             wrapper=["unshare", "--mount", "sh", "-c", private_dev, "sh"])
    assert (report.verdict, report.host["nvml_code"]) == ("ready", 9)
    assert [report.statuses(check) for check in GPU_CHECKS] == [{"skip"}] * 4
    assert report.host["nvml_version"] == debians_library.resolve().name.partition(".so.")[2]
    assert "finds no driver" in report.words("gpu.health")
