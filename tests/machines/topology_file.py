# SPDX-License-Identifier: GPL-2.0-or-later
"""The NCCL topology file that a cloud would ship for a machine."""


def nccl_topology(pairs):
    """A made-up switch for each (GPU address, NIC address), as vendors write them."""
    link = 'link_speed="32.0 GT/s PCIe" link_width="16"'
    lines = ['<system version="1">', "  <!-- The switches do not exist. -->",
             '  <cpu numaid="0" affinity="00000003" arch="x86_64" vendor="GenuineIntel">']
    for number, (gpu, nic) in enumerate(sorted(pairs), 1):
        lines += [f'    <pci busid="ffff:ff:{number:02x}.0" class="0x060400" {link}>',
                  f'      <pci busid="{gpu}" class="0x030200" {link}/>',
                  f'      <pci busid="{nic}" class="0x020700" {link}/>',
                  "    </pci>"]
    return "\n".join(lines + ["  </cpu>", "</system>"])
