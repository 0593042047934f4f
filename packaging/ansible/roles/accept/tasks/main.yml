# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Make the folder for the reports
  ansible.builtin.file:
    path: "{{ railhead_reports }}"
    state: directory
    mode: "0755"
  delegate_to: localhost
  become: false
  run_once: true  # noqa: run-once[task]
  changed_when: false

# An empty file is how `railhead fleet` comes to name a node that gave no report.
- name: Empty the last run's report
  ansible.builtin.copy:
    content: ""
    dest: "{{ railhead_reports }}/{{ inventory_hostname }}.json"
    mode: "0644"
  diff: false
  delegate_to: localhost
  become: false
  changed_when: false

- name: Remove the report of an earlier test, which the remediate role kept
  ansible.builtin.file:
    path: "{{ railhead_reports }}/{{ inventory_hostname }}.accept.json"
    state: absent
  diff: false
  delegate_to: localhost
  become: false
  changed_when: false

- name: See which nodes are ready
  ansible.builtin.command: railhead check
  register: railhead_before
  changed_when: false
  failed_when: railhead_before.rc not in [0, 1, 3]

# A node that is not ready would leave its partner unmeasured, so it goes without one.
- name: Pair the ready nodes in the inventory's order
  ansible.builtin.set_fact:
    railhead_pairs: >-
      {{ ansible_play_batch | map('extract', hostvars)
         | selectattr('railhead_before.rc', 'eq', 0) | map(attribute='inventory_hostname')
         | batch(2) | selectattr('1', 'defined') | list }}
  run_once: true  # noqa: run-once[task]

- name: Note where each node is reached
  ansible.builtin.set_fact:
    railhead_address: "{{ railhead_accept_address }}"

# In the background, so that all nodes run at once however few forks Ansible has.
- name: Start the test
  vars:
    pair: "{{ railhead_pairs | select('contains', inventory_hostname) | first | default([]) }}"
    role: >-
      {{ [] if not pair else ['--listen'] if pair[0] == inventory_hostname
         else ['--peer', hostvars[pair[0]].railhead_address] }}
  ansible.builtin.command:
    argv: "{{ ['railhead', 'accept', '--json'] + role + railhead_accept_options | map('string') | list }}"
  async: "{{ railhead_accept_timeout }}"
  poll: 0
  register: railhead_job
  changed_when: false

- name: Wait for the test
  ansible.builtin.async_status:
    jid: "{{ railhead_job.ansible_job_id }}"
  register: railhead_result
  until: railhead_result.finished
  retries: "{{ railhead_accept_timeout | int // 5 }}"
  delay: 5
  changed_when: false
  failed_when: railhead_result.finished and railhead_result.rc | default(2) not in [0, 1, 3]

- name: Save the report
  ansible.builtin.copy:
    content: "{{ railhead_result.stdout | from_json | to_json }}\n"
    dest: "{{ railhead_reports }}/{{ inventory_hostname }}.json"
    mode: "0644"
  delegate_to: localhost
  become: false
  diff: false
  changed_when: false

- name: Fail the nodes that did not pass
  ansible.builtin.fail:
    msg: "{{ (railhead_result.stdout | from_json).reason }}"
  when: railhead_result.rc != 0
