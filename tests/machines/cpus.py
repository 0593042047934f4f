# SPDX-License-Identifier: GPL-2.0-or-later
"""Gives a written tree other CPUs than the two a node that it comes with."""
import shutil
from itertools import product

from .files import Files


def _mask(cpus):
    bits = sum(1 << cpu for cpu in cpus)
    return ",".join(f"{bits >> shift & 0xffffffff:08x}"
                    for shift in reversed(range(0, max(cpus) + 1, 32)))


def _list(cpus):
    return ",".join(map(str, sorted(cpus)))


def replace_cpus(tree, sockets=2, cores=4, threads=1, nodes_per_socket=1, interleaved=False,
                 offline=()):
    """With `interleaved`, CPU numbers alternate between the sockets, as Dell's firmware has it."""
    places = {}
    for thread, socket, core in product(range(threads), range(sockets), range(cores)):
        first = core * sockets + socket if interleaved else socket * cores + core
        places[thread * sockets * cores + first] = socket, core
    places = {cpu: place for cpu, place in places.items() if cpu not in offline}

    files = Files({"cpu/online": _list(places), "cpu/possible": _list([*places, *offline]),
                   "node/online": _list(range(sockets * nodes_per_socket))})
    nodes = {}
    for cpu, (socket, core) in places.items():
        nodes.setdefault(socket * nodes_per_socket + core * nodes_per_socket // cores,
                         []).append(cpu)
        siblings = _mask([other for other, place in places.items() if place == (socket, core)])
        package = _mask([other for other, place in places.items() if place[0] == socket])
        files.put(f"cpu/cpu{cpu}/topology", {
            "physical_package_id": socket, "core_id": core, "core_cpus": siblings,
            "thread_siblings": siblings, "package_cpus": package, "core_siblings": package})
    for node, cpus in nodes.items():
        files.put(f"node/node{node}", {"cpumap": _mask(cpus), "cpulist": _list(cpus),
                                       "meminfo": f"Node {node} MemTotal: 1048576 kB"})
    shutil.rmtree(tree / "sys/devices/system")
    files.write(tree / "sys/devices/system", list(files))
    (tree / "proc/cpuinfo").write_text("".join(f"processor\t: {cpu}\n\n" for cpu in sorted(places)))
    for device in (tree / "sys/bus/pci/devices").iterdir():
        cpus = nodes.get(int((device / "numa_node").read_text()), places)
        (device / "local_cpus").write_text(_mask(cpus) + "\n")
        (device / "local_cpulist").write_text(_list(cpus) + "\n")
    return tree


def confine(tree, cpus):
    """As the tree of a process in a cpuset looks."""
    files = Files({"proc/mounts": "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0",
                   "proc/self/cgroup": "0::/job", "proc/self/cpuset": "/job",
                   "sys/fs/cgroup/cgroup.controllers": "cpuset",
                   "sys/fs/cgroup/job/cpuset.cpus.effective": cpus})
    files.write(tree, list(files))
    return tree
