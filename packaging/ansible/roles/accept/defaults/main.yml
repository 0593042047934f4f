# SPDX-License-Identifier: GPL-2.0-or-later
---
# More words for `railhead accept`, such as [--min-bandwidth, "380"].
railhead_accept_options: []
# Where the node's partner reaches it.
railhead_accept_address: "{{ ansible_host | default(inventory_hostname) }}"
# Seconds for a node's whole test.
railhead_accept_timeout: 1800

# A folder on the control node, which gets HOST.json for each node.
railhead_reports: "{{ lookup('ansible.builtin.env', 'PWD') | default('.', true) }}/railhead-reports"
