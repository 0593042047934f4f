# SPDX-License-Identifier: GPL-2.0-or-later
"""A Dell XE9680 with everything that its PCI buses hold, and larger machines made of it."""
from unittest import mock

from machines import Machine, host_files, parts, write_tree
from machines.devices import ACS_ISOLATE, Function

FUNCTIONS = 517
CPUS = 224


def _gpu_switch(machine, index, domain):
    slot = 100 * domain + index
    switch = machine.host_bridge(index // 4, domain).port(parts.XEON_PORT).switch(parts.PEX89000)
    switch.port(slot=11 + slot).plug(parts.NVME)
    gpu = switch.port(slot=21 + slot).plug(parts.H100)
    machine.serve([gpu], [machine.add_nic(switch.port(slot=31 + slot), parts.CX7, "ethernet", 400)])
    if index % 4 == 0:
        machine.storage += machine.add_nic(switch.port(slot=41 + slot), parts.CX6_DX, "ethernet",
                                           100, functions=2)
    switch.port().plug(parts.SWITCH_MANAGEMENT)


def _board(machine, domain):
    """All that is not in the CPUs: 59 bridges, 8 GPUs, 12 RDMA ports and 23 other devices."""
    chipset = machine.host_bridge(0, domain)
    machine.default_route, _ = machine.add_nic(chipset.port(parts.XEON_PORT), parts.ONBOARD_NIC,
                                               functions=2)
    chipset.port(parts.XEON_PORT).switch(parts.XEON_PORT).plug(parts.BMC_VGA)
    for index in range(8):
        _gpu_switch(machine, index, domain)
    switch = machine.host_bridge(1, domain).port(parts.XEON_PORT).switch(parts.SWITCHTEC)
    for _ in range(4):
        switch.port(acs=ACS_ISOLATE).plug(parts.NVSWITCH_H100)


def _uncore(machine, count, domains):
    """The CPUs' own functions, which lie on root buses and have no capabilities."""
    for number in range(count):
        if number % 256 == 0:
            bus = machine.host_bridge(number // 256 % 2, number // 256 % domains)
        bus.attach(Function(parts.XEON_UNCORE, express=False), *divmod(number % 256, 8))


def xe9680(boards=1, functions=FUNCTIONS):
    machine = Machine("Dell Inc.", "PowerEdge XE9680", iommu=None)
    machine.processes.append("nv-fabricmanager")
    for domain in range(boards):
        _board(machine, domain)
    _uncore(machine, functions - len(machine.functions), boards)
    return machine.finish()


def write(machine, root):
    with mock.patch.object(host_files, "CPUS_PER_NODE", CPUS // machine.numa_nodes):
        return write_tree(machine, root)
