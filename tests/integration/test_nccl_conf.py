# SPDX-License-Identifier: GPL-2.0-or-later
"""What /etc/nccl.conf names, against a private network and a private /etc."""
import pytest

from cli.report import warn
from machines import shapes

from rack import needs


@pytest.mark.parametrize("line, words", [
    ("NCCL_SOCKET_IFNAME=mgmt", None), ("NCCL_SOCKET_IFNAME=^lo,idle", None),
    ("NCCL_SOCKET_IFNAME==mgmt", "selects no interface"),
    ("NCCL_SOCKET_IFNAME=idle0", "selects no interface"),
    ("NCCL_TOPO_FILE=/etc/nccl.conf", None), ("NCCL_TOPO_FILE=/etc/gone.xml", "is not there"),
    ("NCCL_TOPO_FILE=/run/hidden/user/topo.xml", None)])
def test_interface_and_topology_file(rack, line, words):
    needs("ip")
    rack.add("a", shapes.pcie_cards())
    rack.shell(f"""mkdir /run/upper /run/work
        mount -t overlay overlay -o lowerdir=/etc,upperdir=/run/upper,workdir=/run/work /etc
        mkdir -m 0 /run/hidden  # as ProtectHome shows /home to the units
        echo '{line}' >/etc/nccl.conf
        ip link add name mgmt0 up type veth peer name mgmt1
        ip link add name idle0 up type veth peer name idle1
        ip link set mgmt1 up
        ip address add 192.0.2.2/24 dev mgmt0
        ip address add 198.18.9.2/24 dev idle0
        timeout 30 sh -c 'until ip link show mgmt0 | grep -q "state UP"; do sleep 0.05; done'
        on a check""")
    report = rack.report("a")
    assert report.problems == ([warn("host.nccl")] if words else [])
    assert (words or "keeps RDMA") in report.words("host.nccl")
