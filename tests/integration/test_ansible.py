# SPDX-License-Identifier: GPL-2.0-or-later
"""The collection, with the real ansible-core and railhead on made-up nodes.

scontrol, squeue, shutdown and mstconfig are stand-ins.
"""
import json
import re
import shutil

import pytest

from harness import HERE, REPOSITORY, documented, run
from nodes import POLICY, RAILS

COLLECTION = REPOSITORY / "packaging" / "ansible"
PLAY_REASON = "ansible-railhead: remediation"
TASK_FAILED, UNREACHABLE = 2, 4


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    env = {"HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1", "ANSIBLE_PIPELINING": "1",
           "ANSIBLE_FORKS": "10", "ANSIBLE_CONNECTION_PLUGINS": str(HERE / "connection_plugins")}
    run("sh", "-ec", documented("ansible.md", "Ansible")[0], env=env)
    return env


@pytest.fixture
def play(site, environment):
    """Runs a command on the control node. Returns its output, and each host's recap."""
    def run_play(command, status=0, **variables):
        hosts = {name: {"ansible_host": str(node.folder)} for name, node in site.nodes.items()}
        (site.folder / "inventory").write_text(json.dumps({"all": {"children": {"gpu": {
            "hosts": hosts,
            "vars": {"ansible_connection": "made_up_node", "railhead_wait": 0,
                     "railhead_jobs_poll": 1, "ansible_python_interpreter": "/usr/bin/python3"},
        }}}}))
        output = run("sh", "-ec", f"{command.strip()} -e '{json.dumps(variables)}'",
                     status=status, env=environment, cwd=site.folder)
        return output, {host: {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", rest)}
                        for host, rest in re.findall(r"^(\S+) +: (ok=.*)", output, re.M)}
    return run_play


def module(node, arguments="", flags="", status=0):
    """One task, by an ansible that runs on the node itself over the local connection."""
    shutil.copytree(COLLECTION, dirs_exist_ok=True, dst=node.file(
        "/usr/share/ansible/collections/ansible_collections/railhead/fabric"))
    output = node.shell(f"ansible localhost --connection local --tree /run/result {flags} "
                        f"--module-name railhead.fabric.railhead --args '{arguments}'", status)
    return json.loads((node.state / "run/result/localhost").read_text()), output


def remediate(play, **how):
    return play(documented("ansible.md", "Remediating")[1], **how)


def events_of(name, events):
    return [event.split()[1] for event in events if event.startswith(name + " ")]


def verdicts(site):
    reports = {path.stem: json.loads(path.read_text())
               for path in (site.folder / "railhead-reports").iterdir()}
    assert all(report["host"] == name for name, report in reports.items())
    return {name: report["verdict"] for name, report in reports.items()}


def test_linters_pass(environment, tmp_path):
    copy = shutil.copytree(COLLECTION, tmp_path / "fabric")
    output = run("ansible-lint", "--offline", "--strict", "--nocolor", env=environment, cwd=copy)
    assert "Passed with production profile: 0 failure(s), 0 warning(s)" in output
    run("/usr/bin/python3", "-m", "flake8", COLLECTION)
    run("/usr/bin/python3", "-m", "mypy", "--strict", "--no-site-packages", "--cache-dir=/dev/null",
        COLLECTION / "plugins/modules/railhead.py")


def test_every_option_and_variable_is_documented(environment):
    manual = run("sh", "-ec", documented("ansible.md", "The module")[0], env=environment)
    source = (COLLECTION / "plugins/modules/railhead.py").read_text()
    options = set(re.findall(r'"(\w+)": {"type"', source))
    assert "state" in options and options <= set(re.findall(r"^- (\w+)", manual, re.M))

    defaults = "".join(path.read_text() for path in COLLECTION.glob("roles/*/defaults/main.yml"))
    page = (REPOSITORY / "docs/ansible.md").read_text()
    assert (set(re.findall(r"^(railhead_\w+):", defaults, re.M))
            == set(re.findall(r"`(railhead_\w+)`", page)) - {"railhead_hosts", "railhead_batch"})


def test_module_changes_once_and_says_what(site):
    node = site.add("gpu1", "infiniband").with_railhead()
    diff = f"-{RAILS[0]} link_type: infiniband\n+{RAILS[0]} link_type: ethernet\n"

    result, output = module(node, flags="--check --diff")
    assert result["changed"] and diff in output and node.firmware_writes == 0

    result, output = module(node, flags="--diff")
    assert result["changed"] and diff in output and node.firmware_writes == 1
    assert (result["verdict"], result["reboot"]) == ("reboot-required", "warm")
    assert result["report"]["host"] == "gpu1"

    result, output = module(node, flags="--diff")
    assert not result["changed"] and "+++" not in output and node.firmware_writes == 1
    assert result["reboot"] == "warm"
    assert site.take_events() == []


def test_module_fails_with_the_cause(site):
    node = site.add("gpu1", "infiniband").with_railhead()
    (node.cards / "mode").write_text("locked\n")
    result, output = module(node, status=TASK_FAILED)
    assert not result["changed"] and result["msg"].startswith("not-ready: port.link_type")
    assert "[WARNING]: refused: link_type" in output

    node.write_policy("rails = { cuont = 8; };\n")
    result, _ = module(node, status=TASK_FAILED)
    assert "policy.conf:1: rails.cuont" in result["msg"] and result["rc"] == 2


@pytest.mark.slow
def test_playbook_mends_in_batches_and_then_changes_nothing(site, play):
    busy = site.add("busy", "infiniband").with_railhead()
    busy.set(state="ALLOCATED", jobs="4711\nerror")
    slow = site.add("slow", "infiniband").with_railhead()
    slow.set(state="IDLE+DRAIN", reason="railhead: mlx5_0 port.link_type",
             meanwhile="echo DOWN+DRAIN >state")
    site.add("healthy").with_railhead()

    output, _ = play(documented("ansible.md", "Remediating")[0], railhead_batch=3)
    assert output.count(f"+{RAILS[0]} link_type: ethernet") == 2
    assert site.take_events() == [] and busy.firmware_writes == 0

    remediate(play, railhead_batch=[1, 2])
    assert site.take_events() == [
        "busy DRAIN", "busy jobs:4711", "busy jobs:error", "busy jobs:none", "busy reboot",
        "busy UNDRAIN", "slow DRAIN", "slow jobs:none", "slow reboot", "slow RESUME"]
    assert busy.slurm == slow.slurm == ("IDLE", "")
    assert verdicts(site) == dict.fromkeys(site.nodes, "ready")

    _, recap = remediate(play, railhead_batch=3)
    assert {host: counts["changed"] for host, counts in recap.items()} == dict.fromkeys(
        site.nodes, 0)
    assert site.take_events() == []


@pytest.mark.slow
def test_playbook_resumes_only_a_ready_node_that_it_drained(site, play):
    names = ("kept", "taken", "down", "endless", "stuck")
    kept, taken, down, endless, stuck = (site.add(n, "infiniband").with_railhead() for n in names)
    kept.set(state="IDLE+DRAIN", reason="new fans")
    taken.set(meanwhile="echo 'new fans' >reason")
    down.set(state="DOWN", reason="Not responding")
    endless.set(jobs="1\n1\n1\n1")
    (stuck.cards / "mode").write_text("stuck\n")

    output, recap = remediate(play, status=TASK_FAILED, railhead_batch=5, railhead_jobs_timeout=1)
    events = site.take_events()
    assert {host for host in names if recap[host]["failed"]} == {"down", "endless", "stuck"}
    assert kept.slurm == taken.slurm == ("IDLE+DRAIN", "new fans")
    assert events_of("kept", events) == ["jobs:none", "reboot"]
    assert events_of("down", events) == [] and down.firmware_writes == 0
    assert "reboot" not in events_of("endless", events) and endless.firmware_writes == 0
    assert endless.slurm == stuck.slurm == ("IDLE+DRAIN", PLAY_REASON)
    assert events_of("stuck", events) == ["DRAIN", "jobs:none", "reboot"]
    assert "power cycle" in re.findall(r"^fatal: \[stuck\].*", output, re.M)[-1]

    endless.set(jobs="")
    remediate(play, status=TASK_FAILED, railhead_batch=2, railhead_hosts="endless,stuck")
    events = site.take_events()
    assert events_of("endless", events) == ["jobs:none", "reboot", "UNDRAIN"]
    assert events_of("stuck", events) == ["jobs:none"]


@pytest.mark.slow
def test_playbook_stops_when_too_many_nodes_have_failed(site, play):
    shutil.rmtree(site.add("off").folder)
    (site.folder / "railhead-reports").mkdir()
    (site.folder / "railhead-reports/off.json").write_text('{"host": "off", "verdict": "ready"}')
    site.add("unmendable", "narrow").with_railhead()
    for name in ("first", "second"):
        site.add(name, "infiniband").with_railhead().set(state="DOWN", reason="Not responding")
    spared = site.add("spared", "infiniband").with_railhead()

    output, recap = remediate(play, status=UNREACHABLE)
    assert [recap[name]["rescued"] for name in site.nodes] == [0, 0, 1, 1, 0]
    assert site.take_events() == [] and spared.firmware_writes == 0
    assert re.search(r"\[spared\].*too many nodes failed", output)
    assert re.search(r"\[unmendable\].*not-ready: pcie.link", output)
    assert verdicts(site) == dict.fromkeys(site.nodes.keys() - {"off"}, "not-ready")


@pytest.mark.slow
def test_role_installs_and_writes_only_a_valid_policy(site, play, deb):
    node = site.add("gpu1", "infiniband")
    [command] = documented("ansible.md", "Installing")
    [playbook] = documented("ansible.md", "Installing", "yaml")
    (site.folder / "site.yml").write_text(playbook)
    (site.folder / "build").mkdir()
    shutil.copy(deb, site.folder / re.search(r"build/\S+", playbook)[0])
    (site.folder / "policy.conf").write_text(POLICY)

    play(command)
    assert node.shell("systemctl is-enabled railhead.service railhead-check.timer").split() == [
        "enabled", "enabled"]
    assert node.file("/etc/railhead/policy.conf").read_text() == POLICY
    assert node.firmware_writes == 0

    assert play(command)[1]["gpu1"]["changed"] == 0

    (site.folder / "policy.conf").write_text("gpus = { cuont = 8; };\n")
    output, _ = play(command, status=TASK_FAILED)
    assert "gpus.cuont" in output
    assert node.file("/etc/railhead/policy.conf").read_text() == POLICY


@pytest.mark.slow
def test_role_sets_a_node_up_for_kubernetes(site, play, deb):
    node = site.add("gpu1", "infiniband")
    (site.folder / "site.yml").write_text(json.dumps([{
        "hosts": "all", "gather_facts": False, "roles": ["railhead.fabric.install"]}]))
    command = documented("ansible.md", "Installing")[0]
    wishes = {"railhead_package_file": str(deb), "railhead_policy": POLICY,
              "railhead_kubernetes": True, "railhead_drivers": "container"}
    play(command, **wishes)
    policy = node.file("/etc/railhead/policy.conf").read_text()
    assert policy.startswith(POLICY) and 'drivers = "container";' in policy
    assert node.file("/etc/kubernetes/node-feature-discovery/features.d").is_dir()
    assert node.file("/usr/lib/tmpfiles.d/railhead.conf").is_file()

    # With no policy given, the keys go into the node's own.
    play(command, **{**wishes, "railhead_policy": "", "railhead_feature_folder": "/srv/labels"})
    assert node.file("/etc/railhead/policy.conf").read_text() == policy.replace(
        "/etc/kubernetes/node-feature-discovery/features.d", "/srv/labels")
    assert "/srv/labels" in node.file(
        "/etc/systemd/system/railhead-.service.d/40-labels.conf").read_text()
