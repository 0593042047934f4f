# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds all that a guest boots from, and again only when its sources change."""

import fcntl
import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from lab import kernel, modules
from lab.kernel import run

SOURCES = Path(__file__).resolve().parent
REPOSITORY = SOURCES.parents[1]
SERIES = os.environ.get("LAB_KERNEL", "")
FOLDER = REPOSITORY / (f"build/lab-{SERIES}" if SERIES else "build/lab")
INPUTS = ["firmware/*", "kmod/*", "standins/*.c", "guest/init", "kernel.py", "modules.py", "rig.py",
          "../machines/nvml.c"]
BOOT_MODULES = ["virtio_pci", "9pnet_virtio", "9p", "overlay"]


@dataclass(frozen=True)
class Rig:
    kernel: kernel.Kernel
    folder: Path

    @property
    def initramfs(self):
        return self.folder / "initramfs.cpio"


def build_initramfs(rig):
    root = rig.folder / "initramfs"
    (root / "bin").mkdir(parents=True)
    shutil.copy("/bin/busybox", root / "bin")
    shutil.copy(SOURCES / "guest/init", root)
    for number, module in enumerate(rig.kernel.module_files(BOOT_MODULES)):
        kernel.copy_module(module, root / "modules", f"{number:02}-")
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    run("cpio", "--quiet", "-o", "-H", "newc", "-O", rig.initramfs, input=names, cwd=root)


def build_programs(rig):
    (rig.folder / "bin").mkdir()
    for source in SOURCES.glob("standins/*.c"):
        run("gcc", "-O1", "-Wall", "-Wextra", "-Werror", "-o", rig.folder / "bin" / source.stem,
            source, "-Wl,--as-needed", "-lsystemd", "-libverbs", "-lmlx5")
    (rig.folder / "nvml").mkdir()
    run("gcc", "-shared", "-fPIC", "-DDRIVER=595", "-I", REPOSITORY, "-o",
        rig.folder / "nvml/libnvidia-ml.so.1", REPOSITORY / "tests/machines/nvml.c")


def fingerprint(release):
    digest = hashlib.sha256(release.encode())
    for pattern in INPUTS:
        for path in sorted(SOURCES.glob(pattern)):
            digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


def prepare():
    FOLDER.mkdir(parents=True, exist_ok=True)
    with open(FOLDER / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        rig = Rig(kernel.fetch(FOLDER / "kernel", SERIES), FOLDER / "rig")
        stamp, wanted = rig.folder / "fingerprint", fingerprint(rig.kernel.release)
        if not stamp.exists() or stamp.read_text() != wanted:
            shutil.rmtree(rig.folder, ignore_errors=True)
            rig.folder.mkdir()
            modules.build(rig.kernel, SOURCES, rig.folder)
            build_initramfs(rig)
            build_programs(rig)
            stamp.write_text(wanted)
    return rig
