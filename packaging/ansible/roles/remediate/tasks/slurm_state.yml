# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Read the node's state in Slurm
  ansible.builtin.command:
    argv: ["{{ railhead_scontrol }}", show, node, "{{ railhead_slurm_node }}"]
  delegate_to: "{{ railhead_slurm_host }}"
  register: railhead_slurm
  changed_when: false
  failed_when: railhead_slurm.rc != 0 or " State=" not in railhead_slurm.stdout
  when: railhead_scheduler != "none"
