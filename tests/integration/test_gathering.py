# SPDX-License-Identifier: GPL-2.0-or-later
"""`fleet` on what the real pdsh, clush and Ansible print. Each runs its command on this machine."""
import json
import subprocess

import pytest

from cli.fleets import bare_report, causes, hosts, with_fault

from harness import BINARY, run
from rack import needs

HOSTS = "gpu1,gpu2,gpu3"
ANSIBLE = f"ansible all -i {HOSTS} -c local -e ansible_python_interpreter=/usr/bin/python3"
TASK = "-m command -a './node {{ inventory_hostname }}'"
COMMANDS = {
    "pdsh": f"pdsh -R exec -w {HOSTS} ./node %h",
    "dshbak": f"pdsh -R exec -w {HOSTS} ./node %h 2>&1 | dshbak",
    "clush": f"clush -R exec -w {HOSTS} ./node %h",
    "clush -b": f"clush -b -R exec -w {HOSTS} ./node %h",
    "ansible": f"{ANSIBLE} {TASK}",
    "ansible --tree": f"{ANSIBLE} {TASK} --tree out >/dev/null",
    "ansible-playbook": f"{ANSIBLE.replace(' all', '-playbook')} -v play.yml",
}


@pytest.mark.parametrize("tool", COMMANDS)
def test_good_bad_and_silent_nodes_all_count(tmp_path, tool):
    needs(tool.split()[0])
    (tmp_path / "gpu1").write_text(json.dumps(bare_report("gpu1", 2), indent=1) + "\n")
    (tmp_path / "gpu2").write_text(
        json.dumps(with_fault(bare_report("gpu2", 2), "pcie.link"), indent=1) + "\n")
    (tmp_path / "node").write_text('#!/bin/sh\ncat "$1" && [ "$1" = gpu1 ]\n')
    (tmp_path / "node").chmod(0o755)
    (tmp_path / "play.yml").write_text(json.dumps([{
        "hosts": "all", "gather_facts": False,
        "tasks": [{"command": "./node {{ inventory_hostname }}"}]}]))
    (tmp_path / "out").mkdir()
    subprocess.run(f"{{ {COMMANDS[tool]}; echo done; }} >out/all.txt 2>&1", shell=True,
                   cwd=tmp_path, stdin=subprocess.DEVNULL, timeout=120,
                   env={"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "LANG": "C.UTF-8"})
    fleet = json.loads(run(BINARY, "fleet", "--json", tmp_path / "out", status=1))
    assert (hosts(fleet), causes(fleet)) == (["gpu1", "gpu2"], {"pcie.link": "gpu2"})
    row, = fleet["unread"]
    assert "gpu3" in row["path"] + row["reason"]
