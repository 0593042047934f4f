# SPDX-License-Identifier: GPL-2.0-or-later
"""NVIDIA's packages from Debian, never installed, and its peermem built for the lab's kernel."""
from debian_roots import private_apt, sources
from harness import JOBS, run

PACKAGES = ("nvidia-open-kernel-dkms", "nvidia-open-kernel-support")


class Unavailable(Exception):
    """The archive that this machine's apt uses does not have the packages."""


def unpack(folder, component="contrib", packages=PACKAGES):
    lines = [line.removesuffix("main") + component for line in sources()]
    apt = private_apt(folder, lines, "amd64")
    try:
        run("apt-get", "-qq", "update", env=apt)
        run("apt-get", "-qq", "download", *packages, env=apt, cwd=folder)
    except AssertionError as error:
        raise Unavailable(str(error).strip().splitlines()[0]) from error
    for package in folder.glob("*.deb"):
        run("dpkg-deb", "--extract", package, folder / "root")
    return folder / "root"


def build_peermem(unpacked, kernel):
    [source] = unpacked.glob("usr/src/nvidia-*")
    [common] = kernel.root.glob("usr/src/linux-headers-*-common")
    run("make", f"-j{JOBS}", "modules", "NV_KERNEL_MODULES=nvidia-peermem",
        f"KERNEL_UNAME={kernel.release}", f"SYSSRC={common}", f"SYSOUT={kernel.headers}",
        cwd=source)
    return source / "nvidia-peermem.ko"
