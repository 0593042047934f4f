# SPDX-License-Identifier: GPL-2.0-or-later
"""host.nccl. The expected readings follow NCCL's param.cc, utils.cc and paths.cc."""
import shlex

import pytest

from machines import parts, shapes, write_tree

from .qos import TUNED, with_qos
from .report import warn


@pytest.fixture(scope="module")
def tree(scratch_root):
    """Its rails are mlx5_0 and mlx5_1, with their RoCE v2 GIDs at index 3."""
    return write_tree(shapes.pcie_cards(), scratch_root / "nccl-conf")


def check(railhead, tree, text, policy=None):
    (tree / "etc").mkdir(exist_ok=True)
    (tree / "etc/nccl.conf").write_bytes(text if isinstance(text, bytes) else text.encode())
    return railhead.check(tree, policy)


@pytest.mark.parametrize("text", [
    "", "# BEGIN railhead\nNCCL_IB_TC=106\n# END railhead\n",
    "NCCL_IB_DISABLE=0\r\nNCCL_IB_HCA==mlx5_0:1,mlx5_1:1\r\nNCCL_IB_GID_INDEX=3 # v2\r\n",
    "#NCCL_IB_DISABLE=1\n  # NCCL_NET=Socket\nexport NCCL_DEBUG=INFO\nNCCL_IB_DISABLE=\n",
    "NCCL_IB_HCA=mlx5_0,mlx5_1::0:1,gone\nNCCL_IB_GID_INDEX=-1\nNCCL_NET_GDR_LEVEL=SYS",
    "NCCL_IB_HCA=\nNCCL_NET_GDR_LEVEL=loc\nNCCL_IB_DISABLE=99999999999999999999\n",
    "NCCL_IB_GID_INDEX=0x3\nNCCL_IB_GID_INDEX=0x3\nNCCL_NET=IB\nNCCL_DMABUF_ENABLE=0\n",
    "NCCL_IB_HCA==" + "".join(f"{'x' * 30}{n}," for n in range(30)) + "mlx5_0,mlx5_1\n"])
def test_right_file_gives_no_finding(railhead, tree, text):
    report = check(railhead, tree, text)
    assert (report.problems, report.statuses("host.nccl")) == ([], {"pass"})


@pytest.mark.parametrize("text, words", [
    ("NCCL_IB_DISABLE=1", "turns RDMA off"),
    ("NCCL_IB_DISABLE=2 # off\nNCCL_IB_DISABLE=0\n", "Line 2 of /etc/nccl.conf"),
    ("#" + "x" * 4094 + "NCCL_IB_DISABLE=1\n", "turns RDMA off"),
    ("NCCL_NET=socket\n", "over TCP"),
    ("NCCL_IB_HCA=mlx5_0\n", "leaves out the rail mlx5_1"),
    ("NCCL_IB_HCA==mlx5_0,mlx5_1:2\n", "leaves out the rail mlx5_1"),
    ("NCCL_IB_HCA=mlx5_0, mlx5_1\n", "leaves out the rail mlx5_1"),
    ("NCCL_IB_HCA=" + "x," * 31 + "mlx5_0,mlx5_1\n", "leaves out the rail mlx5_1"),
    ("NCCL_IB_HCA==mlx5\n", "selects no rail"),
    ("NCCL_IB_HCA=^\n", "selects no rail"),
    ("NCCL_IB_HCA='mlx5_0,mlx5_1'\n", "has quotes"),
    ("NCCL_IB_GID_INDEX=0\n", "a link-local GID on mlx5_0, mlx5_1"),
    ("NCCL_IB_GID_INDEX=2\n", "a RoCE v1 GID"),
    ("NCCL_IB_GID_INDEX=010\n", "is 8, which is an empty entry"),
    ('NCCL_IB_GID_INDEX="3"\n', "is 0, which"),
    ("NCCL_NET_GDR_LEVEL=LOC\n", "turns GPUDirect off"),
    ("NCCL_NET_GDR_LEVEL=0\n", "turns GPUDirect off"),
    ("\nexport NCCL_IB_DISABLE=1\n", "line 2 of /etc/nccl.conf (NCCL_IB_DISABLE) starts with"),
    ("NCCL_IB_GID_INDEX = 3\n", "white space"),
    ("NCCL_IB_DISABLE=true\n", "not a number"),
    ("NCCL_NET_GDR_LEVEL=PHB # far\n", "a comment"),
    ("NCCL_IB_HCA=mlx5_0,mlx5_1\r\n", "carriage return"),
    ("# Ours\rNCCL_IB_TC=106\r", "carriage return"),
    ("NCCL_IB_TC=106\n".encode("utf-8-sig"), "byte order mark"),
    ("NCCL_IB_TC=106\n".encode("utf-16"), "UTF-16")], ids=lambda value: repr(value)[-40:])
def test_wrong_line_gives_one_warning(railhead, tree, text, words):
    report = check(railhead, tree, text)
    assert report.problems == [warn("host.nccl")]
    assert words in report.words("host.nccl")


def test_each_wrong_line_has_its_finding_and_the_report_keeps_them(railhead, tree):
    long_list = ",".join(["x" * 30] * 30) + ",mlx5_0"
    report = check(railhead, tree, f"NCCL_IB_DISABLE=1\nNCCL_IB_HCA={long_list}\n"
                                   "NCCL_NET_GDR_LEVEL=LOC\nNCCL_IB_GID_INDEX=0\n")
    assert report.problems == [warn("host.nccl")] * 4
    assert railhead.check(report).findings == report.findings
    assert railhead.check(report, 'checks = { fail = [ "host.nccl" ]; };').verdict == "not-ready"


def test_values_of_nccl_env_are_right_and_a_prefix_takes_the_storage_port(railhead, machine):
    machine.rails[1].ports[0].down()
    tree = railhead.tree(machine)
    words = shlex.split(railhead.output("export", "nccl-env", "--root", tree))
    text = "".join(f"{word}\n" for word in words if word != "export")
    assert check(railhead, tree, text).statuses("host.nccl") == {"pass"}
    told = check(railhead, tree, "NCCL_IB_HCA=mlx5\n").words("host.nccl")
    assert f"selects what is not a rail: {machine.storage[0].rdma}" in told


@pytest.mark.parametrize("shape, level, status", [
    (shapes.hgx_h100, "PIX", "pass"), (shapes.gh200, "PXB", "warn"), (shapes.gh200, "3", "pass")])
def test_gdr_level_goes_by_the_distance_of_the_pairs(railhead, shape, level, status):
    machine = shape()
    machine.files["etc/nccl.conf"] = f"NCCL_NET_GDR_LEVEL={level}"
    assert railhead.check(machine).statuses("host.nccl") == {status}


@pytest.mark.parametrize("value, problems", [(106, []), (26, [warn("host.nccl")])])
def test_dscp_in_place_of_the_traffic_class(railhead, tree, value, problems):
    report = with_qos(check(railhead, tree, f"NCCL_IB_TC={value}\n"), TUNED, value,
                      traffic_class=-1)
    assert railhead.check(report).problems == problems


def test_cards_that_nccl_reaches_through_libfabric_ignore_its_verbs_settings(railhead):
    machine = shapes.unlisted_accelerators(
        gpu_part=parts.H100, nic_part=parts.Part(0x1d0f, 0xefa1, 0x020000, 4, 16, "efa"))
    machine.files["etc/nccl.conf"] = "NCCL_IB_DISABLE=1\nNCCL_IB_HCA=none\n"
    assert railhead.check(machine).statuses("host.nccl") == {"pass"}
    machine.files["etc/nccl.conf"] = "NCCL_NET=Socket\n"
    assert railhead.check(machine).statuses("host.nccl") == {"warn"}


def test_dmabuf_turned_off_where_there_is_no_peermem(railhead, tree):
    report = check(railhead, tree, "NCCL_DMABUF_ENABLE=0\n")
    report.json["facts"]["modules"]["nvidia_peermem"] = False
    report.host.update(nvidia_open=True, peer_registered=False)
    assert "turns GPUDirect off" in railhead.check(report).words("host.nccl")
