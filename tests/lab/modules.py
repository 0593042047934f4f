# SPDX-License-Identifier: GPL-2.0-or-later
"""The stand-in modules, and a /lib/modules tree for each kind of nvidia_peermem."""

import os
import shutil

from lab.kernel import run

REAL = ["ib_uverbs", "ib_umad", "rdma_ucm", "rdma_rxe", "crc32_generic", "bonding"]
STAND_INS = ["lab_pci", "mlx5_core", "mlx5_ib", "vfio-pci"]


def compile_modules(kernel, sources, folder, *settings):
    folder.mkdir()
    for source in sources.iterdir():
        (folder / source.name).symlink_to(source)
    run("make", f"-j{os.cpu_count()}", "-C", kernel.headers, f"M={folder}", *settings, "modules")
    for module in folder.glob("*.ko"):
        run("strip", "--strip-debug", module)
    return folder


def with_wrong_checksum(module, symbol):
    """An entry of __versions is an 8-byte checksum and the name, padded to 64 bytes."""
    at = module.index(symbol.encode().ljust(56, b"\0")) - 8
    return module[:at] + bytes([module[at] ^ 0xff]) + module[at + 1:]


def for_another_kernel(module, release):
    """The kernel ignores the release in vermagic, and notices by module_layout's checksum."""
    other = "4" + release[1:]
    module = module.replace(f"vermagic={release}".encode(), f"vermagic={other}".encode())
    return with_wrong_checksum(module, "module_layout")


def peermem_kinds(built, stub, release):
    """For each kind, the module (or None) and whether anything exports what it needs."""
    good = (built / "nvidia-peermem.ko").read_bytes()
    return {
        "good": (good, True),
        "stub": ((stub / "nvidia-peermem.ko").read_bytes(), False),
        "unresolved": (good, False),
        "clash": (with_wrong_checksum(good, "ib_register_peer_memory_client"), True),
        "foreign": (for_another_kernel(good, release), True),
        "missing": (None, True),
    }


def install(root, kernel, files):
    """`files` maps names under updates/ to contents."""
    tree = root / "lib/modules" / kernel.release
    (tree / "updates").mkdir(parents=True)
    for module in kernel.module_files(REAL):
        copy = tree / module.relative_to(kernel.modules)
        copy.parent.mkdir(parents=True, exist_ok=True)
        os.link(module, copy)
    for index in ("modules.order", "modules.builtin", "modules.builtin.modinfo"):
        shutil.copy(kernel.modules / index, tree)
    for name, content in files.items():
        (tree / "updates" / name).write_bytes(content)
    run("depmod", "-b", root, kernel.release)


def build(kernel, sources, folder):
    """Makes folder/modules/KIND-NAMING/lib/modules."""
    built = compile_modules(kernel, sources, folder / "kmod")
    stub = compile_modules(kernel, sources, folder / "kmod-stub", "STUB=1")
    for kind, (peermem, exported) in peermem_kinds(built, stub, kernel.release).items():
        # Debian renames NVIDIA's files, and loads them through install rules.
        for naming, prefix in (("upstream", "nvidia"), ("debian", "nvidia-current")):
            names = STAND_INS + ["ib_peer_mem"] * exported
            files = {f"{name}.ko": (built / f"{name}.ko").read_bytes() for name in names}
            files[f"{prefix}.ko"] = (built / "nvidia.ko").read_bytes()
            if peermem:
                files[f"{prefix}-peermem.ko"] = peermem
            install(folder / "modules" / f"{kind}-{naming}", kernel, files)
