# SPDX-License-Identifier: GPL-2.0-or-later
"""A made-up golden image, good until a test spoils it."""
import os
import sqlite3
import struct
from typing import NamedTuple

from .files import Files
from .module_file import Module, crc, crcs

RELEASE, OLDER = "6.1.0-18-amd64", "6.1.0-9-amd64"
DRIVER = "550.54.15"
PEER_SYMBOLS = ("ib_register_peer_memory_client", "ib_unregister_peer_memory_client")
LIBRARIES = "usr/lib/x86_64-linux-gnu"
UNITS = "usr/lib/systemd/system"
WANTS = "etc/systemd/system/multi-user.target.wants"
POLICY = "etc/railhead/policy.conf"
GRUB = "boot/grub/grub.cfg"
DEBIAN_RULES = """install nvidia modprobe -i nvidia-current $CMDLINE_OPTS
install nvidia-peermem modprobe nvidia ; \\
    modprobe -i nvidia-current-peermem $CMDLINE_OPTS"""


class Symlink(NamedTuple):
    """Written as it is given, unlike a Link."""
    target: str


def kernel_modules(release, extension="ko", prefix="nvidia", machine=""):
    """OFED's RDMA stack and NVIDIA's closed driver, by their upstream names."""
    def module(path, version="", **parts):
        magic = f"{release} SMP preempt mod_unload modversions {machine}"
        made = Module(f"{path}.{extension}", {"license": "GPL", "vermagic": magic}, **parts)
        made.info.update({"version": version, "license": "NVIDIA"} if version else {})
        made.imports["module_layout"] = crc(release)
        return made

    core = [f"updates/ib_core.{extension}"]
    firmware = [f"nvidia/{DRIVER}/gsp_{chip}.bin" for chip in ("tu10x", "ga10x")]
    return {
        "loop": module("kernel/loop"),
        "nouveau": module("kernel/nouveau"),
        "ib_core": module("updates/ib_core"),
        "ib_uverbs": module("updates/ib_uverbs", exports=crcs(*PEER_SYMBOLS), needs=core),
        **{name: module(f"updates/{name}", needs=core)
           for name in ("ib_umad", "rdma_ucm", "mlx5_core", "mlx5_ib")},
        "nvidia": module(f"updates/{prefix}", DRIVER, exports=crcs("nvidia_p2p_get_pages"),
                         firmware=firmware),
        "peermem": module(f"updates/{prefix}-peermem", DRIVER,
                          imports=crcs("_printk", "nvidia_p2p_get_pages", *PEER_SYMBOLS)),
    }


def grub_menu(releases, arguments="iommu=pt", default="0"):
    """As update-grub writes it: the first release, and then all of them in a submenu."""
    def entry(title, release, words):
        return (f"menuentry '{title}' --class os $menuentry_id_option 'id-{title}' {{\n"
                f"\tlinux\t/boot/vmlinuz-{release} root=/dev/sda1 ro {words}\n}}\n")

    return ('if [ "${next_entry}" ] ; then\n   set default="${next_entry}"\nelse\n'
            f'   set default="{default}"\nfi\nfunction load_video {{\n}}\n'
            + entry("Linux", releases[0], arguments) + "submenu 'Advanced' {\n"
            + "".join(entry(release, release, arguments) + entry("recovery", release, "single")
                      for release in releases) + "}")


def dpkg_status(version, status="install ok installed"):
    return "".join(f"Package: {name}\nStatus: {state}\nVersion: {number}\n\n"
                   for name, state, number in [
                       ("nvidia-fabricmanager-535", "deinstall ok config-files", "535.1-1"),
                       ("nvidia-fabricmanager-550", status, f"1:{version}-1"),
                       ("nvidia-fabricmanager-dev-550", "install ok installed", "550.1-1")])


def rpm_header(name, version):
    return struct.pack(">II", 0, 0) + f"C\0{name}\0{version}\0001\0".encode()


def rpm_database(path, packages, erased=()):
    with sqlite3.connect(path) as database:
        database.executescript("""PRAGMA secure_delete = OFF; PRAGMA synchronous = OFF;
            CREATE TABLE Packages (hnum INTEGER PRIMARY KEY, blob);
            CREATE TABLE Name (key, hnum)""")
        for number, (name, version) in enumerate([*packages, *erased]):
            database.execute("INSERT INTO Packages VALUES (?, ?)",
                             (number, rpm_header(name, version)))
            database.execute("INSERT INTO Name VALUES (?, ?)", (name, number))
        for table in ("Packages", "Name"):
            database.execute(f"DELETE FROM {table} WHERE hnum >= ?", (len(packages),))
    database.close()
    return path.read_bytes()


class Image:
    """`files` are laid over what the kernels give; None leaves a file out."""

    def __init__(self, **how):
        self.kernels = {RELEASE: kernel_modules(RELEASE, **how)}
        self.modules = self.kernels[RELEASE]
        self.files = {
            "lib": Symlink("/usr/lib"),
            "etc/os-release": 'PRETTY_NAME="Made-up Linux"',
            "etc/modprobe.d/nouveau.conf": "blacklist nouveau",
            "etc/libibverbs.d/mlx5.driver": "driver mlx5",
            "etc/security/limits.conf": "# none\n* soft memlock 64",
            "etc/security/limits.d/rdma.conf": "* soft memlock unlimited\n*\thard memlock -1 # all",
            POLICY: 'rails = { link_type = "ethernet"; }; roce = { };',
            GRUB: grub_menu([RELEASE]),
            "var/lib/dpkg/status": dpkg_status(DRIVER),
            f"{LIBRARIES}/libibverbs.so.1": b"\0ibv_reg_dmabuf_mr\0",
            f"{LIBRARIES}/libmlx5.so.1": "library",
            f"{LIBRARIES}/libibverbs/libmlx5-rdmav34.so": Symlink("../libmlx5.so.1"),
            f"{UNITS}/railhead.service": "[Service]\nExecStart=/usr/bin/railhead apply --boot",
            f"{UNITS}/slurmd.service": "[Service]\nLimitMEMLOCK=infinity",
            f"{UNITS}/nvidia-fabricmanager.service": "[Service]",
            f"{UNITS}/lldpad.service": "[Service]",
            f"{UNITS}/lldpad.socket": "[Socket]",
            **{f"usr/bin/{name}": "program"
               for name in ("railhead", "mstconfig", "nv-fabricmanager")},
            **{f"usr/lib/firmware/{name}": "firmware" for name in self.modules["nvidia"].firmware},
        }
        self.enable("railhead.service")
        self.enable("nvidia-fabricmanager.service")

    def enable(self, unit):
        self.files[f"{WANTS}/{unit}"] = Symlink(f"/{UNITS}/{unit}")

    def write(self, root):
        files = {}
        for release, modules in self.kernels.items():
            own = {module.path: module.content() for module in modules.values()}
            own["modules.dep"] = "\n".join(f"{module.path}: {' '.join(module.needs)}"
                                           for module in modules.values())
            own["modules.dep.bin"] = "only its presence is read"
            own["modules.symbols"] = "\n".join(f"alias symbol:{symbol} {module.name}" for module
                                               in modules.values() for symbol in module.exports)
            files.update({f"usr/lib/modules/{release}/{name}": own[name] for name in own})
            files[f"boot/vmlinuz-{release}"] = "kernel"
        files.update(self.files)
        links = {path: link for path, link in files.items() if isinstance(link, Symlink)}
        Files(files).write(root, [path for path in files
                                  if files[path] is not None and path not in links])
        for path, link in links.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            os.symlink(link.target, root / path)
        return root
