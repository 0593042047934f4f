# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian roots and an arm64 sysroot, from the archive that this machine's apt uses."""
import os
import platform
import re
import shutil
from pathlib import Path

from harness import BINARY, REPOSITORY, run

RELEASE = platform.freedesktop_os_release().get("VERSION_CODENAME", "")


def sources():
    lines = run("apt-get", "indextargets", "--no-release-info", "--format",
                "deb $(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages").splitlines()
    found = [line for line in lines if line.split()[2:] == [RELEASE, "main"]][:1]
    assert found, f"apt has no source for {RELEASE}"
    return found


def download_options():
    """This machine's proxies and the like."""
    return [line for line in run("apt-config", "dump", "--no-empty", "Acquire").splitlines()
            if not line.startswith(("Acquire::IndexTargets", "Acquire::Languages",
                                    "Acquire::Changelogs", "Acquire::Compression"))]


def bootstrap(root, release, *arguments):
    options = download_options() + ['Acquire::Languages "none";']
    run("mmdebstrap", "--mode=root", *arguments, *(f"--aptopt={option}" for option in options),
        release, root, *(line.replace(f" {RELEASE} ", f" {release} ") for line in sources()))
    return root


def make_bare_root(root, release=RELEASE):
    return bootstrap(root, release, "--variant=apt", "--skip=cleanup/apt/lists",
                     "--dpkgopt=force-unsafe-io")


def make_slurm_root(root):
    """Debian 13's Slurm, only unpacked to save time, with the libraries that railhead needs."""
    bootstrap(root, "trixie", "--variant=extract",
              "--include=base-files,dash,coreutils,munge,slurmctld,slurmd,slurm-client")
    (root / "mnt").mkdir(exist_ok=True)
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\n")
    for library in map(Path, re.findall(r"=> (/\S+)", run("ldd", BINARY))):
        if not (copy := root / library.relative_to("/")).exists():
            shutil.copy(library, copy)
    return root


def private_apt(folder, lines, architecture):
    """The environment of an apt with a state of its own, so that this machine's stays as it is."""
    for part in ("lists/partial", "archives/partial", "empty"):
        (folder / part).mkdir(parents=True)
    (folder / "status").touch()
    (folder / "sources.list").write_text("\n".join(lines) + "\n")
    (folder / "apt.conf").write_text("\n".join(download_options()) + f"""
        Dir::State "{folder}"; Dir::State::status "{folder}/status"; Dir::Cache "{folder}";
        Dir::Log "{folder}"; Dir::Etc::SourceList "{folder}/sources.list";
        Dir::Etc::SourceParts "{folder}/empty"; Dir::Etc::Parts "{folder}/empty";
        APT::Architecture "{architecture}"; APT::Architectures {{ "{architecture}"; }};
        APT::Install-Recommends "false"; APT::Sandbox::User "root"; Acquire::Languages "none";
    """)
    return {"APT_CONFIG": str(folder / "apt.conf")}


def make_arm64_sysroot(folder):
    apt = private_apt(folder, sources(), "arm64")
    libraries = [name for name in (REPOSITORY / "packaging/packages.txt").read_text().split()
                 if name.endswith("-dev")]
    for arguments in (["update"], ["install", "--download-only", "-y", *libraries]):
        run("apt-get", "-qq", *arguments, env=apt)

    root = folder / "root"
    for package in (folder / "archives").glob("*.deb"):
        run("dpkg-deb", "--extract", package, root)
    for link in root.rglob("*.so*"):
        if link.is_symlink() and (target := os.readlink(link)).startswith("/"):
            link.unlink()
            link.symlink_to(f"{root}{target}")
    return root
