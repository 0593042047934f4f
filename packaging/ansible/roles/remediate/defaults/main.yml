# SPDX-License-Identifier: GPL-2.0-or-later
---
# No further batch starts once more nodes than this have failed.
railhead_max_failures: 1
# The verdicts with which a node goes back into service.
railhead_accept: [ready, degraded]
# Interrupt traffic that is left when the jobs have ended, such as that of storage.
railhead_force: false
# Seconds to let links come up after a change or a reboot.
railhead_wait: 120

railhead_reboot: true
railhead_reboot_timeout: 1800

# "slurm", or "none" where the nodes are already out of service.
railhead_scheduler: slurm
# Where scontrol and squeue run, and what Slurm calls the node.
railhead_slurm_host: "{{ inventory_hostname }}"
railhead_slurm_node: "{{ inventory_hostname_short }}"
railhead_scontrol: scontrol
railhead_squeue: squeue
# Seconds to wait for a node's jobs, and between two looks.
railhead_jobs_timeout: 14400
railhead_jobs_poll: 30

# A folder on the control node, which gets HOST.json for each node.
railhead_reports: "{{ lookup('ansible.builtin.env', 'PWD') | default('.', true) }}/railhead-reports"
