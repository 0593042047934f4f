# SPDX-License-Identifier: GPL-2.0-or-later
"""Write the node that `make demo` shows: python3 -m machines.example DIR"""
import shutil
import sys
from pathlib import Path

from . import shapes
from .tree import write_tree

README = """\
This node is made up. tests/machines/example.py wrote it; nothing here was captured from hardware.

It is an 8-GPU RoCE server with three faults:
  - one NIC's PCIe link has trained at x8
  - one rail is in InfiniBand mode
  - nvidia_peermem is not loaded
"""

POLICY = """\
# The policy of railhead's made-up example node.
gpus  = { count = 8; };
pcie  = { gen = 5; width = 16; };
rails = { count = 8; affinity = "PIX"; link_type = "ethernet"; rate = 400; };
gpudirect = "peermem";
roce  = { mode = "lossless"; };
"""


def example_node():
    machine = shapes.hgx_h100()
    machine.hostname = "example-node"
    machine.vendor, machine.product = "Example", "Made-up 8-GPU server"
    machine.rails[1].train(width=8)
    machine.rails[5].boot_as("infiniband")
    machine.modules.remove("nvidia_peermem")
    machine.files["README"] = README.encode()
    machine.files["policy.conf"] = POLICY.encode()
    return machine


def main(arguments):
    if len(arguments) != 1:
        sys.exit("usage: python3 -m machines.example DIR")
    root = Path(arguments[0])
    readme = root / "README"
    # Replace only what an earlier run wrote.
    if readme.is_file() and readme.read_text().startswith(README[:20]):
        for name in ("sys", "proc"):
            shutil.rmtree(root / name, ignore_errors=True)
        (root / "policy.conf").unlink(missing_ok=True)
        readme.unlink()
    elif any((root / name).exists() for name in ("sys", "proc", "policy.conf", "README")):
        sys.exit(f"{root} already holds something other than the example node")
    write_tree(example_node(), root)


if __name__ == "__main__":
    main(sys.argv[1:])
