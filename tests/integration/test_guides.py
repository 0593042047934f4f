# SPDX-License-Identifier: GPL-2.0-or-later
"""The guides' commands print what the guides show. The lab follows first-node.md."""
import re
import shutil
import subprocess

import pytest

from machines.example import example_node
from machines.example_cluster import write_cluster

from harness import BINARY, JOBS, REPOSITORY, documented, run

FOLLOW = REPOSITORY / "tests/follow-guide"
DOCS = REPOSITORY / "docs"
IN_THE_CLUSTER = ["rollout.md", "slow-job.md", "delivery.md"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "cluster"
    write_cluster(BINARY, folder)
    return folder


@pytest.fixture
def checkout(cluster, tmp_path):
    """What `make demo` leaves."""
    shutil.copytree(cluster, tmp_path / "build/cluster")
    (tmp_path / "build/railhead").symlink_to(BINARY)
    return tmp_path


def test_every_page_with_a_console_is_followed():
    pages = {page.name for page in DOCS.rglob("*.md") if "```console" in page.read_text()}
    assert pages == {*IN_THE_CLUSTER, "runbook.md", "contributing.md", "first-node.md"}
    scenario = (REPOSITORY / "tests/lab/scenarios/first_node.sh").read_text()
    for heading in re.findall(r"^## (.*)", (DOCS / "first-node.md").read_text(), re.M):
        assert (f'"{heading}"' in scenario) == bool(documented("first-node.md", heading, "console"))


@pytest.mark.parametrize("shown, status", [
    ("one two three", 0), ("one\n  two three", 0), ("one ... three", 0), ("...\nthree", 0),
    ("one two", 1), ("", 1), ("two ...", 1), ("... two", 1), ("... three ... two ...", 1),
    ("one ... ... three", 0), ("one *", 1), ("on ...", 1),
    ("one two three four ...", 1)])
def test_other_output_than_the_page_shows_is_found(tmp_path, shown, status):
    (tmp_path / "page.md").write_text(f"```console\n$ echo one two three\n{shown}\n```\n")
    run(FOLLOW, tmp_path / "page.md", status=status)


def test_readme_leads_to_a_fleet_page(checkout):
    run(FOLLOW, REPOSITORY / "README.md", cwd=checkout)
    assert "gpu016" in (checkout / "build/cluster/fleet.html").read_text()


def test_readme_shows_a_failure_of_the_demo(railhead):
    shown = re.search(r"^```\n(.*?)^```", (REPOSITORY / "README.md").read_text(), re.M | re.S)[1]
    assert shown in railhead.text("check", example_node())


@pytest.mark.parametrize("page", IN_THE_CLUSTER)
def test_guide_in_the_made_up_cluster(checkout, page):
    run(FOLLOW, DOCS / page, cwd=checkout / "build/cluster",
        env={"PATH": f"{checkout}/build:/usr/bin:/bin"})


@pytest.mark.parametrize("page", ["rollout.md", "policy.md"])
def test_policies_that_are_shown_are_valid(railhead, page):
    policies = re.findall(r"^```conf\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    assert policies
    for policy in policies:
        assert "valid" in railhead.output("validate", railhead.file(policy))


def test_runbook_takes_a_node_from_its_drain_to_service(site):
    node = site.add("gpu001", "narrow").with_railhead()
    node.put(FOLLOW, "/root")
    node.put(DOCS / "runbook.md", "/root")
    node.shell("SLURMD_NODENAME=gpu001 railhead slurm-health", status=1)

    node.shell("cd /root; ./follow-guide runbook.md "
               "'Find out why' 'Hold the node' 'Ask for a replacement'")
    assert node.slurm == ("IDLE+DRAIN", "reseating the card in slot 32")
    node.set(meanwhile='ln -sfn "$(readlink next-sys)" sys')
    node.shell("shutdown -r now")
    node.shell("cd /root; ./follow-guide runbook.md 'Release the node'")
    assert node.slurm == ("IDLE", "")


def test_rollout_changes_one_node(site):
    node = site.add("gpu001", "infiniband").with_railhead()
    node.shell("cp /etc/railhead/policy.conf /root/new.conf")
    node.write_policy(documented("rollout.md", "Watch without acting", "conf")[0])
    assert not node.report("apply --wait 0", status=1)["changed"]

    [commands] = documented("rollout.md", "Change one node")
    node.shell(f"cd /root; {commands}", status=3)
    assert node.firmware_writes == 1


@pytest.mark.slow
def test_worked_example_of_a_check_builds_and_passes(tmp_path):
    for name in ("agent", "docs", "fixups", "packaging", "policy", "probes", "tests"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    shutil.copy(REPOSITORY / "Makefile", tmp_path)
    page = (DOCS / "contributing.md").read_text()
    for path, text in re.findall(r"^Create `(.*?)`.*?^```\w+\n(.*?)^```", page, re.M | re.S):
        (tmp_path / path).write_text(text)
    for patch in re.findall(r"^```diff\n(.*?)^```", page, re.M | re.S):
        subprocess.run(["patch", "-p1", "--fuzz=0"], input=patch, text=True, cwd=tmp_path,
                       check=True)
    run(FOLLOW, DOCS / "contributing.md", cwd=tmp_path,
        env={"CFLAGS": "-O0 -Werror", "MAKEFLAGS": f"-j{JOBS}"})
