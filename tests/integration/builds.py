# SPDX-License-Identifier: GPL-2.0-or-later
"""The slow builds, which run in the background while Ansible's tests use the other core."""
import os
from concurrent.futures import ThreadPoolExecutor

from debian_roots import make_arm64_sysroot, make_bare_root, make_slurm_root
from harness import BINARY, JOBS, REPOSITORY, documented, run
from nodes import Site


class Builds:
    """Each of NAMES is a method that takes an empty folder. A build waits only for earlier ones."""

    NAMES = ("deb", "bare_root", "installed_clone", "arm64_build", "rpm", "slurm_root",
             "portable", "debian_11_root", "debian_13_root")

    def __init__(self, memory, trees):
        self.memory, self.trees = memory, trees
        self.started = {}
        # On Linux a nice value is the thread's own, and the programs that it starts inherit it.
        self.pool = ThreadPoolExecutor(2, initializer=os.nice, initargs=(10,))

    def start(self, name):
        if name not in self.started:
            (self.memory / name).mkdir()
            self.started[name] = self.pool.submit(getattr(self, name), self.memory / name)
        return self.started[name]

    def result(self, name):
        return self.start(name).result()

    def deb(self, folder):
        run("sh", "-ec", documented("packages.md", "A .deb for one release")[0],
            env={"BUILD": str(folder), "DEB_BUILD_OPTIONS": f"noopt parallel={JOBS}"})
        [package] = folder.glob("*.deb")
        return package

    def bare_root(self, folder):
        return make_bare_root(folder)

    def installed_clone(self, folder):
        node = Site(folder, self.trees).add("gpu1", "infiniband", system=self.result("bare_root"))
        run("git", "clone", "--quiet", "--depth=1", REPOSITORY.as_uri(), node.file("/clone"))
        [command] = documented("packages.md", "From source")
        node.shell(f"""apt-get -qq install -y --no-install-recommends make
            cd /clone; export CFLAGS=-O0 MAKEFLAGS=-j{JOBS}; {command}""", network=True)
        node.shell("rm -r /clone")
        return node

    def arm64_build(self, folder):
        """The program, and the sysroot with its libraries."""
        sysroot = make_arm64_sysroot(folder / "apt")
        run("make", f"-j{JOBS}", f"BUILD={folder}", "CC=aarch64-linux-gnu-gcc",
            f"CFLAGS=-O0 -Werror --sysroot={sysroot}",
            env={"PKG_CONFIG_SYSROOT_DIR": str(sysroot),
                 "PKG_CONFIG_LIBDIR": f"{sysroot}/usr/lib/aarch64-linux-gnu/pkgconfig"})
        return folder / "railhead", sysroot

    def rpm(self, folder):
        run("sh", "-ec", documented("packages.md", "An .rpm for one release")[0],
            env={"BUILD": str(folder), "HOME": str(folder),
                 "RPMBUILD_FLAGS": "--define 'optflags -O0'"})
        [package] = folder.glob("*.rpm")
        return package

    def slurm_root(self, folder):
        return make_slurm_root(folder)

    def portable(self, folder):
        """The folder of the program and its packages. It is the usual one, to reuse that build."""
        run("sh", "-ec", documented("packages.md", "Building the portable packages")[0],
            env={"BUILD": os.path.relpath(BINARY.parent, REPOSITORY), "HOME": str(folder),
                 "MAKEFLAGS": f"-j{JOBS}"})
        return BINARY.parent / "portable"

    def debian_11_root(self, folder):
        return make_bare_root(folder, "bullseye")

    def debian_13_root(self, folder):
        return make_bare_root(folder, "trixie")
