# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Prove the RDMA fabric with traffic
  hosts: "{{ railhead_hosts | default('all') }}"
  gather_facts: false
  become: true
  tasks:
    - name: Accept
      ansible.builtin.import_role:
        name: railhead.fabric.accept
