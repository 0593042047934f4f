# SPDX-License-Identifier: GPL-2.0-or-later
"""The script behind `make deps`, with the real apt and dnf on made-up, empty packages."""
from typing import NamedTuple

import pytest

from harness import REPOSITORY, run
from rack import needs

pytestmark = pytest.mark.slow


class Package(NamedTuple):
    name: str
    version: str = "44"
    needs: str = ""  # that package, in this one's version
    conflicts: str = ""
    obsoletes: str = ""


OFFERED = [Package("plain"), Package("verbs"), Package("verbs-dev", needs="verbs"),
           Package("rival", conflicts="resident"), Package("heir", obsoletes="resident"),
           Package("mstflint")]


class Manager:
    """A node whose only repository is a folder."""

    def __init__(self, node):
        self.node = node
        node.put(REPOSITORY / "packaging/install-packages", "/lists")

    def deps(self, *names, status=0):
        self.node.file("/lists/rpm").mkdir(exist_ok=True)
        for path in ("/lists/packages.txt", "/lists/rpm/packages.txt"):
            self.node.file(path).write_text("# A comment.\n" + "\n".join(names) + "\n")
        return self.node.shell("/lists/install-packages /lists/packages.txt", status)

    def installed(self):
        return dict(line.split() for line in self.node.shell(self.LIST).splitlines())

    def add(self, package):
        self.build(package, self.node.file("/local"))
        self.node.shell(self.INSTALL + "; rm -r /local")


class Apt(Manager):
    LIST = "dpkg-query -W -f '${Package} ${Version}\\n'"
    INSTALL = "dpkg -i /local/*.deb"

    @staticmethod
    def build(package, folder):
        (folder / "tree/DEBIAN").mkdir(parents=True, exist_ok=True)
        rival = package.conflicts or package.obsoletes
        (folder / "tree/DEBIAN/control").write_text(
            f"Package: {package.name}\nVersion: {package.version}\nArchitecture: all\n"
            "Maintainer: railhead\nDescription: made up\nSource: rdma-core\n"
            + f"Depends: {package.needs} (= {package.version})\n" * bool(package.needs)
            + f"Conflicts: {rival}\nReplaces: {rival}\n" * bool(rival))
        run("dpkg-deb", "--build", folder / "tree", folder)

    @staticmethod
    def index(folder):
        run("sh", "-c", "apt-ftparchive packages . >Packages", cwd=folder)

    SET_UP = """rm -rf /etc/apt/sources.list.d /var/lib/dpkg; mkdir -p /var/lib/dpkg/updates
        touch /var/lib/dpkg/status
        echo 'deb [trusted=yes] file:/mnt/repository ./' >/etc/apt/sources.list"""


class Dnf(Manager):
    LIST = "rpm -qa --queryformat '%{NAME} %{VERSION}\\n'"
    INSTALL = "rpm -i /local/noarch/*.rpm"

    @staticmethod
    def build(package, folder):
        """Each is a subpackage, so that rdma-core is its source."""
        folder.mkdir(parents=True, exist_ok=True)
        head = "Summary: made up\n"
        (folder / "spec").write_text(
            f"Name: rdma-core\nVersion: {package.version}\nRelease: 1\nLicense: MIT\n{head}"
            f"BuildArch: noarch\n%description\n%package -n {package.name}\n{head}"
            + f"Requires: {package.needs} = {package.version}\n" * bool(package.needs)
            + f"Conflicts: {package.conflicts}\n" * bool(package.conflicts)
            + f"Obsoletes: {package.obsoletes}\n" * bool(package.obsoletes)
            + f"%description -n {package.name}\n%files -n {package.name}\n")
        run("rpmbuild", "-bb", "--define", f"_topdir {folder}/top", "--define", f"_rpmdir {folder}",
            folder / "spec", env={"HOME": str(folder)})

    @staticmethod
    def index(folder):
        run("createrepo_c", folder)

    SET_UP = """rm /etc/debian_version; mkdir -p /etc/yum.repos.d /etc/dnf/vars
        echo 9 >/etc/dnf/vars/releasever
        printf '[made-up]\\nname=made-up\\nbaseurl=file:///mnt/repository\\ngpgcheck=0\\n' \\
            >/etc/yum.repos.d/made-up.repo"""


@pytest.fixture(scope="module", params=[Apt, Dnf])
def repository(request, memory):
    needs("apt-ftparchive", "dnf", "createrepo_c")
    folder = memory / f"{request.param.__name__}-repository"
    for package in OFFERED:
        request.param.build(package, folder)
    request.param.index(folder)
    return request.param, folder


@pytest.fixture
def manager(site, repository):
    kind, folder = repository
    run("cp", "-R", folder, site.shared / "repository")
    node = site.add("gpu1")
    node.hide("/var/lib/dpkg")
    node.shell(kind.SET_UP)
    return kind(node)


def test_installs_what_is_missing_and_then_does_nothing(manager):
    manager.deps("verbs-dev", "mstflint")
    assert manager.installed().keys() == {"verbs", "verbs-dev", "mstflint"}
    assert manager.deps("verbs-dev", "mstflint") == ""


@pytest.mark.parametrize("intruder", ["rival", "heir"])
def test_removes_no_package(manager, intruder):
    manager.add(Package("resident"))
    assert "Nothing was installed" in manager.deps("plain", intruder, status=1)
    assert manager.installed().keys() == {"resident"}


@pytest.mark.parametrize("version, has_ofed_info", [
    ("2307mlnx47", False), ("41mlnx1", False), ("41.0.11", True)])
def test_leaves_a_library_of_ofed_in_place(manager, version, has_ofed_info):
    manager.add(Package("verbs", version))
    if has_ofed_info:
        manager.node.shell("ln -s /bin/true /usr/bin/ofed_info")
    assert "OFED's own development packages" in manager.deps("verbs-dev", status=1)
    manager.deps("plain")
    assert manager.installed() == {"verbs": version, "plain": "44"}


def test_upgrades_a_library_of_the_distribution(manager):
    manager.add(Package("verbs", "41"))
    manager.deps("verbs-dev")
    assert manager.installed() == {"verbs": "44", "verbs-dev": "44"}


def test_mft_stands_for_mstflint(manager):
    manager.add(Package("mft"))
    assert manager.deps("mstflint") == ""


def test_dnf_is_asked_for_all_that_the_spec_builds_with():
    spec = (REPOSITORY / "packaging/rpm/railhead.spec").read_text().splitlines()
    asked = {line.split()[1] for line in spec if line.startswith("BuildRequires:")}
    assert asked and asked <= set((REPOSITORY / "packaging/rpm/packages.txt").read_text().split())
