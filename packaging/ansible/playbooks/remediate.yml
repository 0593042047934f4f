# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Remediate the RDMA fabric in batches
  hosts: "{{ railhead_hosts | default('all') }}"
  serial: "{{ railhead_batch | default([1, '10%']) }}"
  gather_facts: false
  become: true
  tasks:
    - name: Remediate
      ansible.builtin.import_role:
        name: railhead.fabric.remediate

- name: Gather the reports
  hosts: "{{ railhead_hosts | default('all') }}"
  gather_facts: false
  become: true
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: railhead.fabric.remediate
        tasks_from: report
