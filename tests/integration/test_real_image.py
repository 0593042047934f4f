# SPDX-License-Identifier: GPL-2.0-or-later
"""`image` on a root from mmdebstrap with Debian's kernel, and modules that Kbuild made.

NVIDIA's driver is the lab's stand-in, as the real one is slow to build.
"""
import shutil
import time

import pytest

import nvidia_parts
from cli.images import faults, judge
from cli.runner import Railhead
from harness import BINARY, run
from lab import rig as lab_rig
from lab import scenario

pytestmark = pytest.mark.slow

SPEC = """Name: nvidia-fabric-manager
Version: {}
Release: 1
Summary: A stand-in
License: GPL-2.0-or-later
BuildArch: noarch
%description
%files
"""


@pytest.fixture(scope="module")
def rig():
    return lab_rig.prepare()


@pytest.fixture(scope="module")
def nvidia(rig, tmp_path_factory):
    """The unpacked packages, and the module."""
    try:
        unpacked = nvidia_parts.unpack(tmp_path_factory.mktemp("nvidia"))
    except nvidia_parts.Unavailable as error:
        pytest.skip(f"needs NVIDIA's packages from Debian's contrib: {error}")
    return unpacked, nvidia_parts.build_peermem(unpacked, rig.kernel)


@pytest.fixture
def root(bare_root, rig, memory, tmp_path):
    """The bare root with the kernel's package over it, and a layer for the test's changes."""
    layers = memory / tmp_path.name
    for name in ("kernel/usr/lib", "kernel/boot", "upper", "work", "root"):
        (layers / name).mkdir(parents=True)
    # The package has lib/ as a folder, which would hide the root's link to usr/lib.
    run("cp", "-a", rig.kernel.root / "lib/modules", layers / "kernel/usr/lib")
    run("cp", "-a", rig.kernel.root / "boot", layers / "kernel")
    run("mount", "-t", "overlay", "overlay", layers / "root", "-o",
        f"lowerdir={layers}/kernel:{bare_root},upperdir={layers}/upper,workdir={layers}/work")
    yield layers / "root"
    run("umount", layers / "root")
    shutil.rmtree(layers)


def install(root, rig, modules):
    updates = root / "usr/lib/modules" / rig.kernel.release / "updates/dkms"
    updates.mkdir(parents=True)
    for name, source in modules.items():
        shutil.copy(source, updates / name)
    run("depmod", "-b", root, rig.kernel.release)


def test_peermem_built_against_the_inbox_stack_is_the_stub(nvidia, root, rig, tmp_path):
    unpacked, peermem = nvidia
    install(root, rig, {"nvidia-current-open.ko": rig.folder / "kmod/nvidia.ko",
                        "nvidia-current-open-peermem.ko": peermem})
    # By absolute links, as Debian's alternatives do it.
    shutil.copytree(unpacked / "etc/nvidia", root / "etc/nvidia", symlinks=True)
    (root / "etc/modprobe.d").mkdir(exist_ok=True)
    for name in ("nvidia-modprobe.conf", "nvidia-blacklists-nouveau.conf"):
        (root / "etc/modprobe.d" / name).symlink_to(f"/etc/nvidia/current-open/{name}")

    report = judge(Railhead(tmp_path), root)
    assert report.statuses("image.modules") == report.statuses("image.nouveau") == {"pass"}
    finding = report.finding("image.peermem")
    assert (finding["status"], finding["found"]) == ("fail", "stub")
    assert "OFED first" in finding["advice"] and "rebuild" in finding["advice"]

    started = time.monotonic()
    run(BINARY, "image", root, status=1)
    assert time.monotonic() - started < 2


def test_the_labs_kernel_refuses_that_module(nvidia, rig, tmp_path):
    case = scenario.Case("real/peermem", "nvidias_stub_does_not_load")
    shutil.copy(nvidia[1], rig.folder / "real-peermem.ko")
    result = scenario.run(rig, tmp_path / "out", [case], BINARY)[case]
    assert result.passed, result.log


def stand_ins(rig, kind, folder):
    """One of the lab's module trees, whose fate in a kernel its scenario `modules` shows."""
    shutil.copytree(rig.folder / f"modules/{kind}-upstream", folder / "image")
    (folder / "image/etc").mkdir()
    (folder / "image/etc/os-release").touch()
    return folder / "image"


@pytest.mark.parametrize("kind, words", [
    ("good", "with the same CRCs"), ("unresolved", "no module of the image exports"),
    ("clash", "the CRC of ib_register_peer_memory_client"), ("foreign", "another kernel"),
])
def test_stand_ins_are_judged_as_the_kernel_does(rig, tmp_path, kind, words):
    report = judge(Railhead(tmp_path), stand_ins(rig, kind, tmp_path))
    assert report.statuses("image.modules") == {"pass"}
    assert report.statuses("image.peermem") == {"pass" if kind == "good" else "fail"}
    assert words in report.words("image.peermem")


def test_version_is_read_from_a_database_that_rpm_wrote(rig, tmp_path):
    image = stand_ins(rig, "good", tmp_path)
    (image / "usr/bin").mkdir(parents=True)
    (image / "usr/bin/nv-fabricmanager").touch()
    for version in ("550.54.15", "550.90.07"):
        (tmp_path / "spec").write_text(SPEC.format(version))
        run("rpmbuild", "-bb", "--define", f"_topdir {tmp_path}", tmp_path / "spec",
            env={"HOME": str(tmp_path)})
        run("rpm", "--dbpath", image / "var/lib/rpm", "--upgrade", "--justdb", "--nodeps",
            *tmp_path.glob(f"RPMS/noarch/*{version}*"))
    assert [(fault["found"], fault["wanted"]) for fault in faults(judge(Railhead(tmp_path), image))
            if fault["check"] == "image.fabric_manager"] == [("550.90.07", "550.54.15")]
