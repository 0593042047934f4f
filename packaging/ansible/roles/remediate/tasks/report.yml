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

# `railhead fleet` counts the latest report of each kind, and a check must not erase a failed test.
# An empty file is what the accept role leaves for a node that gave no report.
- name: Keep the report of an acceptance test
  vars:
    stem: "{{ railhead_reports }}/{{ inventory_hostname }}"
  ansible.builtin.command:
    argv: [mv, --, "{{ stem }}.json", "{{ stem }}.accept.json"]
  delegate_to: localhost
  become: false
  changed_when: false
  when:
    - (stem ~ '.json') is exists
    - >-
      lookup('ansible.builtin.file', stem ~ '.json') is search('^$|"acceptance": *true')

# It must not stand in for a node that no longer answers.
- name: Remove the last run's report
  ansible.builtin.file:
    path: "{{ railhead_reports }}/{{ inventory_hostname }}.json"
    state: absent
  delegate_to: localhost
  become: false
  diff: false
  changed_when: false

- name: Check
  railhead.fabric.railhead:
    state: checked
    accept: "{{ railhead_any_verdict }}"
  register: railhead_final

# A report differs from the last by its time at least, which is no change to any node.
- name: Save the report
  ansible.builtin.copy:
    content: "{{ railhead_final.report | to_json }}\n"
    dest: "{{ railhead_reports }}/{{ inventory_hostname }}.json"
    mode: "0644"
  delegate_to: localhost
  become: false
  diff: false
  changed_when: false
  when: not ansible_check_mode

- name: Fail the nodes that are not mended
  ansible.builtin.fail:
    msg: >-
      {{ railhead_failure if railhead_failure is defined
         else railhead_final.msg if railhead_plan is defined
         else 'not looked at, because too many nodes failed' }}
  when:
    - not (ansible_check_mode and railhead_plan | default({}) is changed)
    - >-
      railhead_failure is defined or railhead_plan is undefined
      or railhead_final.verdict not in railhead_accept
