# SPDX-License-Identifier: GPL-2.0-or-later
"""Ansible's local connection, with each command run through enter-node."""
import shlex
from pathlib import Path

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.connection import local

DOCUMENTATION = """
name: made_up_node
short_description: Run on the made-up node in the folder that ansible_host names
description: The reboot module refuses the local connection, and a cluster needs several nodes.
author: railhead developers
extends_documentation_fragment: [connection_pipelining]
options:
  remote_addr:
    description: The node's folder.
    vars: [{name: ansible_host}]
"""

ENTER = Path(__file__).resolve().parents[1] / "enter-node"


class Connection(local.Connection):
    transport = "made_up_node"

    def exec_command(self, cmd, in_data=None, sudoable=True):
        if not Path(self.get_option("remote_addr")).exists():
            raise AnsibleConnectionFailure("the node is off")
        argv = [str(ENTER), self.get_option("remote_addr"), "/bin/sh", "-c", cmd]
        return super().exec_command(shlex.join(argv), in_data, sudoable)

    def put_file(self, in_path, out_path):
        super().put_file(in_path, f"{self.get_option('remote_addr')}/upper{out_path}")

    def reset(self):
        """There is no connection to lose."""
