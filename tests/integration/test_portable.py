# SPDX-License-Identifier: GPL-2.0-or-later
"""The portable program and its three packages, on systems older and newer than the builder."""
import json
import re

import pytest

from harness import BINARY, REPOSITORY, documented, run
from test_packages import assert_does_its_job

pytestmark = pytest.mark.slow

GLIBC = {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0"}
OTHER_LIBRARIES = {"libnl-3.so.200", "libnl-genl-3.so.200", "libpci.so.3", "libz.so.1"}
# RHEL 8's.
NEWEST_VERSIONS = {"GLIBC": (2, 28), "LIBPCI": (3, 5), "ZLIB": (1, 2, 11)}
STATIC_LIBRARIES = {"expat", "hwloc", "jansson", "libconfig", "libcsv"}
RELEASED_REPORT = REPOSITORY / "tests/released/0.1.0/report.json"
CORPUS = REPOSITORY.parent / "shared/corpus"


def package(portable, suffix):
    [path] = portable.glob(f"railhead[-_]*{suffix}")
    return path


def judgement(text):
    return {**json.loads(text), "time": ""}


def install(node, portable, suffix):
    """With the manual's command."""
    node.put(package(portable, suffix), "/")
    commands = documented("packages.md", "Installing the portable packages")[0].splitlines()
    [command] = [line for line in commands if suffix in line]
    node.shell(command, network=True)


def assert_holds_program_and_notices(node, portable, prefix):
    assert node.file(f"{prefix}/bin/railhead").read_bytes() == (portable / "railhead").read_bytes()
    notices = node.file(f"{prefix}/share/doc/railhead/notices")
    versions = dict(line.split("=") for line in (notices / "versions").read_text().split())
    assert versions.keys() == STATIC_LIBRARIES
    assert versions["hwloc"] == run("dpkg-query", "-Wf${source:Version}", "libhwloc-dev")
    for name in versions:
        assert "Copyright" in (notices / f"{name}.copyright").read_text()
    assert "LESSER GENERAL PUBLIC" in (notices / "LGPL-2.1").read_text()


def test_libraries_and_symbol_versions(portable):
    headers = run("objdump", "--private-headers", portable / "railhead")
    assert set(re.findall(r"NEEDED +(\S+)", headers)) == GLIBC | OTHER_LIBRARIES
    assert "RPATH" not in headers and "RUNPATH" not in headers
    versions = re.findall(r"^ +0x\w+ 0x\w+ \d+ (\w+?)_(\S+)$", headers, re.M)
    assert {library for library, _ in versions} == NEWEST_VERSIONS.keys()
    for library, version in versions:
        assert tuple(map(int, version.split("."))) <= NEWEST_VERSIONS[library], library


def test_static_libraries_are_hidden_from_those_of_the_host(portable):
    exported = run("nm", "--dynamic", "--defined-only", portable / "railhead")
    assert [line for line in exported.splitlines() if "@GLIBC" not in line] == []


def write_idle_libudev(folder, libpci):
    """It has the calls that libpci links, which only look up the names of devices."""
    calls = re.findall(r"(\w+)@(LIBUDEV_\d+)", run("nm", "--dynamic", libpci))
    (folder / "udev.c").write_text(
        "".join(f"void {call}(void) {{ __builtin_trap(); }}\n" for call, _ in calls))
    (folder / "udev.map").write_text("".join(
        f"{version} {{ {''.join(f'{call};' for call, its in calls if its == version)} }};\n"
        for version in {version for _, version in calls}))
    run("cc", "-shared", "-nostdlib", "-Wl,--version-script=udev.map", "udev.c", "-o",
        "libudev.so.1", cwd=folder)


def test_runs_under_glibc_2_28(portable, debian_11_root, site, trees, tmp_path):
    """Debian 11's other libraries are the oldest at hand. Only its libudev needs a newer glibc."""
    [glibc] = portable.parent.glob("glibc/*/sysroot/lib64")
    [loader] = glibc.glob("ld-linux*")
    node = site.add("gpu1", system=debian_11_root)
    node.shell("apt-get -qq install -y libnl-genl-3-200 libpci3", network=True)
    write_idle_libudev(tmp_path, next(node.file("/").glob("**/libpci.so.3")))
    folders = [glibc, tmp_path, *(folder for root in (node.file("/"), debian_11_root)
                                  for folder in root.glob("**/lib/*-linux-gnu"))]
    start = (loader, "--inhibit-cache", "--library-path", ":".join(map(str, folders)))
    assert f"{glibc}/libc.so.6" in run(*start, "--list", portable / "railhead")
    assert "version 2.28" in run(*start, glibc / "libc.so.6")

    arguments = ("check", "--json", "--root", trees["narrow"].parent)
    report = judgement(run(*start, portable / "railhead", *arguments, status=1))
    assert report == judgement(run(BINARY, *arguments, status=1))


def assert_deb_works(site, root, portable, release):
    node = site.add("gpu1", "infiniband", system=root)
    assert node.shell("cat /etc/debian_version").startswith(f"{release}.")
    install(node, portable, ".deb")
    assert_holds_program_and_notices(node, portable, "/usr")

    for capture in (RELEASED_REPORT, *sorted(CORPUS.glob("hwloc/*.xml"))[:1]):
        node.put(capture, "/", "capture")
        here = run("sh", "-c", '"$0" check --json --from "$1" || true', BINARY, capture)
        there = node.shell("railhead check --json --from /capture || true")
        assert judgement(there)["findings"] == judgement(here)["findings"] != []

    # The release's own libibverbs loads, and finds nothing behind the made-up /sys.
    assert "does not open" in node.report("check --only host.verbs", status=1)["reason"]
    assert_does_its_job(node, "/usr")


def test_deb_in_debian_11(site, debian_11_root, portable):
    assert_deb_works(site, debian_11_root, portable, 11)


def test_deb_in_debian_12(site, bare_root, portable):
    assert_deb_works(site, bare_root, portable, 12)


def test_deb_in_debian_13(site, debian_13_root, portable):
    assert_deb_works(site, debian_13_root, portable, 13)


def test_tarball_on_a_node_without_rdma_libraries(site, debian_13_root, portable):
    node = site.add("gpu1", system=debian_13_root)
    node.shell("apt-get -qq install -y libnl-genl-3-200 libpci3", network=True)
    node.shell("chmod 750 /usr/local/bin")
    install(node, portable, ".tar.gz")
    assert_holds_program_and_notices(node, portable, "/usr/local")
    assert node.shell("stat -c %a /usr/local/bin; ls /etc/udev/rules.d").split() == [
        "750", "90-railhead.rules"]

    report = node.report("check", status=1)
    [finding] = [each for each in report["findings"] if each["check"] == "host.verbs"]
    assert finding["status"] == "fail" and "libibverbs is not installed" in report["reason"]
    node.put(RELEASED_REPORT, "/reports")
    assert "node01" in node.shell("railhead fleet /reports", status=1)


def test_rpm_installs_and_asks_only_for_sonames(site, portable):
    rpm = package(portable, ".rpm")
    node = site.add("gpu1")
    node.put(rpm, "/")
    node.shell(f"rpm --install --nodeps /{rpm.name}")
    assert_holds_program_and_notices(node, portable, "/usr")

    required = {re.match(r"[^( ]+", line)[0]
                for line in node.shell("rpm --query --requires railhead").splitlines()}
    assert required == GLIBC | OTHER_LIBRARIES | {
        "libibverbs.so.1", "libkmod.so.2", "libsqlite3.so.0", "libsystemd.so.0", "/bin/sh",
        "rpmlib", "rtld"}
    assert "(mstflint or mft)" in node.shell("rpm --query --recommends railhead")
    assert set(re.findall(r"bundled\((\w+)\) = \d", node.shell("rpm --query --provides railhead"))
               ) == STATIC_LIBRARIES

    node.shell("rpm --erase railhead; test ! -e /usr/bin/railhead")


def test_linters_find_nothing(portable):
    assert run("lintian", "--allow-root", "--fail-on=error,warning",
               package(portable, ".deb")) == ""
    assert " 0 errors, 0 warnings" in run("rpmlint", "--config", "packaging/rpm/rpmlint.toml",
                                          package(portable, ".rpm"), "packaging/rpm/railhead.spec")
