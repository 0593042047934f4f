# SPDX-License-Identifier: GPL-2.0-or-later
"""A good image passes, and an image broken in one way has one finding."""
import pytest

from machines import STUCK, UNREADABLE
from machines.image import (DEBIAN_RULES, DRIVER, GRUB, LIBRARIES, OLDER, PEER_SYMBOLS, POLICY,
                            RELEASE, UNITS, WANTS, Image, Symlink, dpkg_status, grub_menu,
                            kernel_modules, rpm_database, rpm_header)

from .images import assert_one_fault, faults, judge

MODULES = f"usr/lib/modules/{RELEASE}"
FIRMWARE = f"usr/lib/firmware/nvidia/{DRIVER}/gsp_ga10x.bin"
SITE = "etc/modprobe.d/site.conf"
NOUVEAU = "etc/modprobe.d/nouveau.conf"
DPKG = "var/lib/dpkg/status"
RDMA = ("ib_core", "ib_uverbs", "ib_umad", "rdma_ucm", "mlx5_core", "mlx5_ib")


def put(path, content):
    return lambda image: image.files.update({path: content})


def boot_with(arguments):
    return put(GRUB, grub_menu([RELEASE], arguments))


def drop(name):
    return lambda image: image.modules.pop(name)


def change(name, part, **values):
    return lambda image: getattr(image.modules[name], part).update(values)


def forget(name, part):
    return lambda image: [getattr(image.modules[name], part).pop(key) for key in PEER_SYMBOLS]


def built_for(name, release):
    return change(name, "info", vermagic=f"{release} SMP preempt mod_unload modversions ")


def all_of(*steps):
    return lambda image: [step(image) for step in steps]


def rebuild(**how):
    return lambda image: image.modules.update(kernel_modules(RELEASE, **how))


def built_elsewhere(*names):
    return lambda image: image.modules.update({name: kernel_modules(OLDER)[name] for name in names})


def weak_update(image):
    built_for("nvidia", OLDER)(image)
    image.modules["nvidia"].path = "weak-updates/nvidia.ko"


STUB = forget("peermem", "imports")
OPEN = change("nvidia", "info", license="Dual MIT/GPL")
GRACE = all_of(rebuild(machine="aarch64"), boot_with(""))
DMABUF = put(POLICY, 'gpudirect = "dmabuf";')

GOOD = {
    **{extension: rebuild(extension=f"ko.{extension}") for extension in ("gz", "xz", "zst")},
    "debian's names": all_of(rebuild(prefix="nvidia-current"), put(SITE, DEBIAN_RULES)),
    "another flavour blacklisted": all_of(rebuild(prefix="nvidia-current"), put(
        SITE, f"{DEBIAN_RULES}\nblacklist nvidia-legacy-390xx")),
    "weak update": weak_update,
    "built in": all_of(drop("ib_umad"), put(f"{MODULES}/modules.builtin", "kernel/ib_umad.ko")),
    "hidden blacklist": all_of(put("usr/lib/modprobe.d/site.conf", "blacklist nvidia"),
                               put(SITE, Symlink("/dev/null"))),
    "stub beside dmabuf": all_of(STUB, OPEN),
    "only dmabuf": all_of(drop("peermem"), OPEN, DMABUF),
    "packed firmware": all_of(put(FIRMWARE, None), put(
        FIRMWARE.replace("firmware/", "firmware/updates/") + ".zst", "firmware")),
    "no fabric manager": put("usr/bin/nv-fabricmanager", None),
    "nouveau by argument": all_of(put(NOUVEAU, None),
                                  boot_with("iommu=pt modprobe.blacklist=a,nouveau")),
    "no nouveau": all_of(put(NOUVEAU, None), drop("nouveau")),
    "cpu node": all_of(drop("nvidia"), put(NOUVEAU, None), boot_with(""),
                       put(POLICY, "gpus = { count = 0; };")),
    "driver in a container": all_of(drop("nvidia"), put(POLICY, 'drivers = "container";')),
    "grace": GRACE,
    "x86's argument on grace": all_of(GRACE, boot_with("iommu=pt")),
    "passthrough comes last": boot_with("iommu.passthrough=0 iommu=nopt iommu=pt"),
    "iommu turned off last": boot_with("intel_iommu=on intel_iommu=off"),
    "passthrough by default": all_of(boot_with("intel_iommu=on"), put(
        f"boot/config-{RELEASE}", "CONFIG_IOMMU_DEFAULT_PASSTHROUGH=y")),
    "quoted devices": boot_with("'pci=disable_acs_redir=0b:00.0;0c:00.0' iommu=pt"),
    "iommu check off": all_of(boot_with("intel_iommu=on"),
                              put(POLICY, 'checks = { off = [ "pcie.iommu" ]; };')),
    "check off": all_of(STUB, put(POLICY, 'checks = { off = [ "image.peermem" ]; };')),
    "no policy": all_of(put(POLICY, None), put("usr/bin/mstconfig", None),
                        lambda image: image.enable("lldpad.service")),
    "pipe among drop-ins": put("etc/systemd/system/slurmd.service.d/a.conf", STUCK),
    "the builder's /run": put("run/systemd/system/slurmd.service.d/a.conf",
                              "[Service]\nLimitMEMLOCK=1M"),
}

# check, status, words of the finding, what is broken
BROKEN = [
    ("modules", "fail", "no kernel", all_of(lambda image: image.kernels.clear(), put(GRUB, None))),
    ("modules", "fail", "no module index", put(f"{MODULES}/modules.dep.bin", None)),
    ("modules", "fail", "nvidia is not in the module index", drop("nvidia")),
    ("modules", "fail", "mlx5_ib is not in", drop("mlx5_ib")),
    ("modules", "fail", "ib_core.ko, which is in the index",
     put(f"{MODULES}/updates/ib_core.ko", None)),
    ("modules", "fail", "index; likewise ib_uverbs, ib_umad, rdma_ucm, mlx5_core, mlx5_ib",
     all_of(*map(drop, RDMA))),
    ("modules", "fail", f"{OLDER}; likewise ib_uverbs", built_elsewhere(*RDMA)),
    ("modules", "fail", "nvidia was built for another", built_elsewhere("nvidia", "peermem")),
    ("modules", "fail", "not in the image; likewise",
     all_of(put(f"{MODULES}/updates/ib_core.ko", None),
            lambda image: image.modules["peermem"].needs.append("updates/ib_core.ko"))),
    ("modules", "fail", "ib_uverbs is damaged", put(f"{MODULES}/updates/ib_uverbs.ko", b"")),
    ("modules", "fail", "nvidia is damaged", put(f"{MODULES}/updates/nvidia.ko", STUCK)),
    ("modules", "fail", f"another kernel: {OLDER}",
     all_of(built_for("nvidia", OLDER), change("nvidia", "imports", module_layout=1))),
    ("modules", "fail", "other options", change("mlx5_ib", "info", vermagic=f"{RELEASE} SMP ")),
    ("modules", "warn", "loads only if", built_for("nvidia", OLDER)),
    ("modules", "fail", f"`blacklist mlx5-ib` in /{SITE}", put(SITE, "blacklist mlx5-ib")),
    ("modules", "fail", "/bin/false", put(SITE, "install ib_umad echo no ib_umad; /bin/false")),
    ("modules", "fail", "alias nvidia off", put(SITE, "alias nvidia off")),
    ("modules", "fail", "module_blacklist=", boot_with("iommu=pt module_blacklist=mlx5-core")),
    ("modules", "warn", "cannot be judged", put(SITE, "install mlx5_core /opt/load-it")),
    ("modules", "fail", "installed as nvidia_current",
     all_of(rebuild(prefix="nvidia-current"), put(SITE, DEBIAN_RULES.partition("\n")[2]))),
    ("modules", "fail", "`blacklist nvidia-current`", all_of(
        rebuild(prefix="nvidia-current"), put(SITE, f"blacklist nvidia-current\n{DEBIAN_RULES}"))),
    ("modules", "unknown", f"cannot read /{SITE}", put(SITE, STUCK)),
    ("peermem", "fail", "stub", STUB),
    ("peermem", "fail", "OFED first", all_of(STUB, OPEN, put(POLICY, 'gpudirect = "peermem";'))),
    ("peermem", "warn", "stub",
     all_of(STUB, put(POLICY, 'checks = { warn = [ "image.peermem" ]; };'))),
    ("peermem", "fail", "not in the module index", drop("peermem")),
    ("peermem", "fail", "blacklisted", put(SITE, "blacklist nvidia-peermem")),
    ("peermem", "fail", "version 535.1", change("peermem", "info", version="535.1")),
    ("peermem", "fail", "no module of the image exports", forget("ib_uverbs", "exports")),
    ("peermem", "fail", "out of date", all_of(forget("ib_uverbs", "exports"), put(
        f"{MODULES}/modules.symbols", "alias symbol:nvidia_p2p_get_pages ib_core"))),
    ("peermem", "fail", "another ib_uverbs",
     change("ib_uverbs", "exports", **{PEER_SYMBOLS[1]: 7})),
    ("peermem", "fail", "another nvidia", change("nvidia", "exports", nvidia_p2p_get_pages=7)),
    ("peermem", "fail", "open kernel module", DMABUF),
    ("peermem", "fail", "rdma-core 34",
     all_of(OPEN, DMABUF, put(f"{LIBRARIES}/libibverbs.so.1", "old"))),
    ("firmware", "fail", "has 535.1",
     all_of(put(FIRMWARE, None), put(FIRMWARE.replace(DRIVER, "535.1"), "firmware"))),
    ("fabric_manager", "fail", "version 550.54.14", put(DPKG, dpkg_status("550.54.14"))),
    ("fabric_manager", "warn", "no package", put(DPKG, dpkg_status(DRIVER, "purge ok unpacked"))),
    ("fabric_manager", "warn", "does not start",
     put(f"{WANTS}/nvidia-fabricmanager.service", None)),
    ("fabric_manager", "fail", "version 550.90.07", all_of(put(DPKG, None), put(
        "var/lib/rpm/Packages", rpm_header("nvidia-fabric-manager", "550.90.07")))),
    ("fabric_manager", "unknown", "several versions", all_of(put(DPKG, None), put(
        "var/lib/rpm/Packages", b"".join(rpm_header("nvidia-fabric-manager", version)
                                         for version in ("535.1", DRIVER))))),
    ("fabric_manager", "unknown", "not a database",
     all_of(put(DPKG, None), put("var/lib/rpm/rpmdb.sqlite", "junk" * 300))),
    ("nouveau", "fail", "not blacklisted", put(NOUVEAU, "# blacklist nouveau")),
    ("verbs", "fail", "libibverbs.so.1", put(f"{LIBRARIES}/libibverbs.so.1", None)),
    ("verbs", "fail", "libmlx5-rdmav", put(f"{LIBRARIES}/libibverbs/libmlx5-rdmav34.so", None)),
    ("verbs", "fail", "mlx5.driver", put("etc/libibverbs.d/mlx5.driver", None)),
    ("memlock", "warn", "soft 64", put("etc/security/limits.d/rdma.conf", None)),
    ("memlock", "fail", "1024 KiB",
     put("etc/systemd/system/slurmd.service.d/site.conf", "[Service]\nLimitMEMLOCK=1M")),
    ("memlock", "fail", "64 KiB",
     all_of(put("etc/systemd/system/slurmd.service", "[Service]\nLimitMEMLOCK=64K"),
            put("etc/systemd/system/slurmd.service.d/site.conf", "LimitMEMLOCK=infinity"))),
    ("cmdline", "fail", "translates", boot_with("intel_iommu=on")),
    ("cmdline", "fail", "translates", boot_with("iommu=pt iommu.passthrough=0")),
    ("cmdline", "fail", "translates", boot_with("intel_iommu=off intel_iommu=on")),
    ("cmdline", "fail", "translates", boot_with("intel_iommu=on amd_iommu=off")),
    ("cmdline", "warn", "BIOS", boot_with("quiet")),
    ("cmdline", "fail", "semicolon", boot_with("pci=disable_acs_redir=0b:00.0;0c:00.0 iommu=pt")),
    ("cmdline", "warn", "6.11", boot_with("iommu=pt pci=noaer,config_acs=xx000x0@0b:00.0")),
    ("cmdline", "warn", "Grace", all_of(GRACE, boot_with("iommu.passthrough=1"))),
    ("cmdline", "fail", "Grace", all_of(GRACE, boot_with("pci=disable_acs_redir=0b:00.0"))),
    ("cmdline", "unknown", "grub.cfg", put(GRUB, UNREADABLE)),
    ("tools", "fail", "mstflint", put("usr/bin/mstconfig", None)),
    ("tools", "fail", "mstflint", all_of(put("usr/bin/mstconfig", None), put(
        POLICY, 'profiles = ({ match = { host = "a*"; }; rails = { link_type = "eth"; }; });'))),
    ("tools", "warn", "lldpad", lambda image: image.enable("lldpad.service")),
    ("tools", "warn", "lldpad", lambda image: image.enable("lldpad.socket")),
    ("agent", "fail", "not enabled", put(f"{WANTS}/railhead.service", None)),
    ("agent", "fail", "not installed", put(f"{UNITS}/railhead.service", None)),
    ("agent", "fail", "masked", put("etc/systemd/system/railhead.service", Symlink("/dev/null"))),
    ("agent", "fail", "is masked", put(f"{UNITS}/railhead.service", b"")),
    ("agent", "fail", "runs /usr/bin/railhead", put("usr/bin/railhead", None)),
    ("agent", "fail", f"/{POLICY}:1", put(POLICY, "rials = { };")),
    ("agent", "fail", "does not lead", put(POLICY, Symlink("/nowhere"))),
]


def spoilt(spoil):
    image = Image()
    spoil(image)
    return image


def test_good_image_passes_every_check(railhead):
    report = judge(railhead, Image())
    assert {finding["status"] for finding in report.findings} == {"pass"}
    assert {finding["check"] for finding in report.findings} == {
        f"image.{row[0]}" for row in BROKEN}
    assert "with the same CRCs" in report.words("image.peermem")


@pytest.mark.parametrize("kind", GOOD)
def test_other_good_images_raise_no_alarm(railhead, kind):
    assert faults(judge(railhead, spoilt(GOOD[kind]))) == []


@pytest.mark.parametrize("check, status, words, spoil", BROKEN,
                         ids=[f"{row[0]}: {row[2]}" for row in BROKEN])
def test_one_fault_gives_one_finding(railhead, check, status, words, spoil):
    assert_one_fault(judge(railhead, spoilt(spoil)), check, status, words)


def test_dmabuf_needs_a_recent_kernel(railhead):
    image = Image()
    image.modules = kernel_modules("5.4.0")
    image.kernels = {"5.4.0": image.modules}
    all_of(OPEN, DMABUF, put(GRUB, None))(image)
    assert_one_fault(judge(railhead, image), "peermem", "fail", "Linux 5.12")


def test_old_kernel_whose_rdma_core_has_dmabuf_backported(railhead):
    release = "4.18.0-553.el8_10.x86_64"
    image = Image()
    image.modules = kernel_modules(release)
    image.kernels = {release: image.modules}
    all_of(OPEN, DMABUF, put(GRUB, None),
           change("ib_uverbs", "imports", dma_buf_dynamic_attach=1))(image)
    assert judge(railhead, image).problems == []


def test_a_package_that_rpm_has_erased_does_not_count(railhead):
    image = spoilt(put(DPKG, None))
    image.files["usr/lib/sysimage/rpm/rpmdb.sqlite"] = rpm_database(
        railhead.path("rpmdb"),
        [("nvidia-fabric-manager", "535.1"), ("nvidia-fabric-manager-devel", DRIVER)],
        erased=[("nvidia-fabric-manager", DRIVER)])
    assert_one_fault(judge(railhead, image), "fabric_manager", "fail", "version 535.1")
