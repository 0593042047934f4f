# SPDX-License-Identifier: GPL-2.0-or-later
"""The two recipes that accept a cluster, under the real Slurm and Ansible.

Four made-up nodes, each with a network of its own on one bridge. perftest is a stand-in.
"""
import json

import pytest

from machines import shapes

from harness import BINARY, REPOSITORY, documented, run
from rack import needs

HOSTS = {"gpu8": "192.0.2.8", "gpu9": "192.0.2.9", "gpu10": "192.0.2.10", "gpu11": "192.0.2.11"}
SITE = """
mkdir /run/upper /run/work
mount -t overlay overlay -o lowerdir=/etc,upperdir=/run/upper,workdir=/run/work /etc
rm -rf /etc/railhead
ln -s $PWD /etc/railhead
ip link add name br0 up type bridge
ip address add 192.0.2.1/24 dev br0
for host in gpu8 gpu9 gpu10 gpu11; do
    ip netns add $host
    ip link add name $host up master br0 type veth peer name eth0 netns $host
    ip -n $host -batch - <<<"link set lo up
        link set eth0 up
        address add 192.0.2.${host#gpu}/24 dev eth0"
done
"""
SLURM = """
hostname head
mungekey -c -k /run/munge.key
munged -f --origin=127.0.0.1 --socket=/run/munge.sock --key-file=/run/munge.key \\
    --pid-file=/run/munge.pid --log-file=/run/munge.log --seed-file=/run/munge.seed
export SLURM_CONF=$PWD/slurm.conf
slurmctld -D &>slurmctld.log &
for host in gpu8 gpu9 gpu10 gpu11; do
    nsenter --net=/run/netns/$host on-tree $host $host slurmd -D &>$host.slurmd &
done
timeout 60 sh -c 'until [ "$(sinfo -h -t idle -o %D)" = 4 ]; do sleep 0.2; done'
"""
SLURM_CONF = """ClusterName=lab
SlurmctldHost=head(192.0.2.1)
SlurmUser=root
AuthInfo=socket=/run/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
GresTypes=gpu
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0
{nodes}
PartitionName=p Nodes=ALL Default=YES State=UP
"""


@pytest.fixture
def cluster(rack):
    """gpu9 is not ready, so gpu8 pairs with gpu10, whose second rail is slow, and gpu11 is left."""
    for host in HOSTS:
        machine = shapes.pcie_cards()
        if host == "gpu9":
            machine.rails[0].train(width=8)
        rack.add(host, machine, **{machine.rails[1].rdma: {"gbps": 120}} if host == "gpu10" else {})
    return rack


def assert_handed_over(folder):
    reports = {host: json.loads((folder / f"{host}.json").read_text()) for host in HOSTS}
    assert {host: (report["host"], report["facts"]["host"]["traffic_peer"],
                   [*{row["nic"]: row.get("bandwidth_mbps") for row in report["rails"]}.values()],
                   report["verdict"])
            for host, report in reports.items()} == {
        "gpu8": ("gpu8", HOSTS["gpu10"], [196000, 120000], "not-ready"),
        "gpu9": ("gpu9", None, [None, 196000], "not-ready"),
        "gpu10": ("gpu10", HOSTS["gpu8"], [196000, 120000], "not-ready"),
        "gpu11": ("gpu11", None, [196000, 196000], "ready")}
    assert [host for host, report in reports.items()
            if "traffic over the cables" in report["not_covered"]] == ["gpu9", "gpu11"]
    assert all(report["facts"]["host"]["most_latency"] == 9000 for report in reports.values())


def test_sbatch_recipe_pairs_the_ready_nodes_and_compares_all(cluster):
    needs("slurmctld", "slurmd")
    folder = cluster.folder
    (folder / "state").mkdir()
    (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder, nodes="\n".join(
        f"NodeName={host} NodeAddr={address} CPUs=1 Gres=gpu:1"
        for host, address in HOSTS.items())))
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    # As `make install` relocates it.
    (folder / "accept.sbatch").write_text((REPOSITORY / "packaging/slurm/accept.sbatch").read_text()
                                          .replace("/usr/bin/", f"{folder}/bin/"))
    [command] = documented("delivery.md", "With Slurm")
    command = command.replace("/usr/share/doc/railhead/examples/slurm/", "") \
        .replace("--nodes=64", "--wait --nodes=4").replace("node=8", "node=1")
    cluster.shell(SITE + SLURM + f"! {command}")
    output = (folder / "slurm-1.out").read_text()
    assert "gpu[8,10]" in output, output
    assert_handed_over(folder / "railhead-accept-1")
    assert {call["visible"] for call in cluster.calls("gpu8")} == {None}
    assert "gpu11" in (folder / "railhead-accept-1/fleet.html").read_text()


def test_playbook_does_the_same_with_one_fork(cluster):
    needs("ansible-playbook")
    folder = cluster.folder
    for host in HOSTS:
        python = folder / f"{host}-python"
        python.write_text(f"#!/bin/sh\nexec nsenter --net=/run/netns/{host} "
                          f'on-tree {folder}/{host} {host} /usr/bin/python3 "$@"\n')
        python.chmod(0o755)
    (folder / "inventory").write_text(json.dumps({"all": {
        "hosts": {host: {"ansible_host": address,
                         "ansible_python_interpreter": f"{folder}/{host}-python"}
                  for host, address in HOSTS.items()},
        "vars": {"ansible_connection": "local", "ansible_async_dir": f"{folder}/async",
                 "railhead_accept_options": ["--max-latency", 9]}}}))
    (folder / "ansible_collections/railhead").mkdir(parents=True)
    (folder / "ansible_collections/railhead/fabric").symlink_to(REPOSITORY / "packaging/ansible")
    [commands] = documented("ansible.md", "Accepting")
    ansible = SITE + ("export HOME=$PWD ANSIBLE_COLLECTIONS_PATH=$PWD ANSIBLE_FORKS=1 "
                      "ANSIBLE_PIPELINING=1 PYTHONDONTWRITEBYTECODE=1\nset +e\n")
    reports = folder / "railhead-reports"
    reports.mkdir()
    (reports / "gpu11.accept.json").touch()
    output = cluster.shell(f"{ansible}{commands}true")
    assert "gpu[8,10]" in output and output.count("failed=1") == 3, output
    assert_handed_over(reports)
    assert len(list(reports.iterdir())) == len(HOSTS)

    # The other playbook's reports, however often it saves them, do not hide the failed test.
    (folder / "check.yml").write_text(json.dumps([{
        "hosts": "gpu8", "gather_facts": False, "vars": {"railhead_plan": {}},
        "tasks": [{"include_role": {"name": "railhead.fabric.remediate",
                                    "tasks_from": "report"}}] * 2}]))
    output = cluster.shell(ansible + "ansible-playbook -i inventory check.yml")
    assert json.loads((reports / "gpu8.json").read_text())["verdict"] == "ready", output
    fleet = json.loads(run(BINARY, "fleet", "--json", reports, status=1))
    assert {"accept.bandwidth": ["gpu8", "gpu10"], "fleet.traffic": ["gpu11"]}.items() <= {
        cause["check"]: cause["hosts"] for cause in fleet["causes"]}.items()
