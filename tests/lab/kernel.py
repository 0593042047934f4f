# SPDX-License-Identifier: GPL-2.0-or-later
"""The distribution's kernel and headers, unpacked and never installed."""

import lzma
import re
import shutil
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

XZ_MAGIC = b"\xfd7zXZ\0"
# In the boot header of a vmlinuz: its count of setup sectors, and its payload's place and size.
SETUP_SECTORS_AT, PAYLOAD_AT = 0x1f1, 0x248


class LabError(Exception):
    """The lab itself could not be built or run."""


def run(*command, **options):
    """The command's output; a failure carries it too."""
    words = [str(word) for word in command]
    # An ordinary user's PATH lacks sbin, and an outer make's variables would reach Kbuild.
    env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL": "C"}
    options.setdefault("env", env)
    try:
        done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              **options)
    except FileNotFoundError as error:
        raise LabError(f"{words[0]} is missing: install tests/lab/packages.txt") from error
    if done.returncode:
        raise LabError(f"{' '.join(words)} exited {done.returncode}:\n{done.stdout}")
    return done.stdout


@dataclass(frozen=True)
class Kernel:
    root: Path
    release: str

    @property
    def image(self):
        return self.root / "vmlinux"

    @property
    def headers(self):
        return self.root / f"usr/src/linux-headers-{self.release}"

    @property
    def modules(self):
        return self.root / "lib/modules" / self.release

    def module_files(self, names):
        """The files of these modules and of all that they need, in loading order."""
        listing = run("modprobe", "-d", self.root, "-S", self.release, "-C", "/dev/null", "-a",
                      "--show-depends", *names)
        return [Path(path) for path in dict.fromkeys(re.findall(r"^insmod (\S+)", listing, re.M))]


def dependencies(package, prefix):
    return re.findall(rf"Depends: ({prefix}\S+)", run("apt-cache", "depends", package))


def download(folder: Path, series: str) -> str:
    """Unpacks the packages into the folder and returns the kernel's release."""
    newest = f"linux-image-{series}-amd64" if series else "linux-image-amd64"
    images = dependencies(newest, "linux-image-")
    if not images:
        raise LabError(f"apt knows no {newest}: the lab needs Debian on x86-64, "
                       "after apt-get update")
    release = images[0].removeprefix("linux-image-")
    headers = f"linux-headers-{release}"
    parts = dependencies(headers, "linux-(?:headers|kbuild)-")
    # apt keeps the caller's environment, for its proxy settings.
    run("apt-get", "download", images[0], headers, *parts, cwd=folder, env=None)
    for package in folder.glob("*.deb"):
        run("dpkg", "-x", package, folder)
        package.unlink()
    return release


def unpack_image(kernel: Kernel) -> None:
    """QEMU boots the bare image seconds faster than it emulates the decompressor."""
    packed = (kernel.root / f"boot/vmlinuz-{kernel.release}").read_bytes()
    offset, size = struct.unpack_from("<II", packed, PAYLOAD_AT)
    start = (packed[SETUP_SECTORS_AT] + 1) * 512 + offset
    # The last four bytes are the unpacked size.
    payload = packed[start:start + size - 4]
    if payload.startswith(XZ_MAGIC):
        kernel.image.write_bytes(lzma.decompress(payload))
    else:
        kernel.image.with_suffix(".zst").write_bytes(payload)
        run("zstd", "--decompress", "--rm", kernel.image.with_suffix(".zst"))


def copy_module(module: Path, folder: Path, prefix: str = "") -> None:
    """Unpacked, as that too is slow under emulation."""
    content = module.read_bytes()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{prefix}{module.name.removesuffix('.xz')}").write_bytes(
        lzma.decompress(content) if module.suffix == ".xz" else content)


def fetch(root: Path, series: str) -> Kernel:
    """The kernel under `root`, fetched on first use. With no series it is Debian's default."""
    stamp = root / "release"
    if not stamp.exists():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        release = download(root, series)
        run("depmod", "-b", root, release)
        unpack_image(Kernel(root, release))
        stamp.write_text(release)
    kernel = Kernel(root, stamp.read_text())
    # As shipped, this includes the place where the headers would be installed.
    common = next(root.glob("usr/src/linux-headers-*-common"))
    makefile = kernel.headers / "Makefile"
    makefile.write_text(re.sub(r"^include .*-common/Makefile$", f"include {common}/Makefile",
                               makefile.read_text(), flags=re.M))
    return kernel
