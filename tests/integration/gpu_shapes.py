# SPDX-License-Identifier: GPL-2.0-or-later
"""Machines that differ from the usual shapes only in their GPUs."""
import functools

from machines import parts, shapes


def _with_gpus(machine, device):
    for gpu in machine.gpus:
        gpu.part = gpu.part._replace(device=device)
    return machine


def bridged_cards():
    """A100 PCIe."""
    return _with_gpus(shapes.pcie_cards(), 0x20b5)


def v100_guest():
    return _with_gpus(shapes.flat_guest(), 0x1db5)


def unlisted_board():
    return shapes.hgx_h100(gpu_part=parts.H100._replace(device=0x3fff))


def guest_with(gpus):
    return functools.partial(shapes.qemu_guest, gpus=gpus)
