# SPDX-License-Identifier: GPL-2.0-or-later
---
# max_fail_percentage counts within one batch, and so lets every batch lose some nodes.
- name: Stop when too many nodes have failed
  ansible.builtin.meta: end_play
  when: railhead_failed_hosts | length > railhead_max_failures | int

- name: Remediate
  block:
    # With force, a change that only the running jobs stand in the way of is planned too.
    - name: See what would change
      railhead.fabric.railhead:
        force: true
        accept: "{{ railhead_any_verdict }}"
      check_mode: true
      ignore_unreachable: true
      register: railhead_plan

    - name: Look at a node that answers
      when: railhead_plan is reachable and not ansible_check_mode
      block:
        - name: Ask Slurm
          ansible.builtin.import_tasks: slurm_state.yml

        - name: Mend the node, or finish what an earlier run began
          ansible.builtin.include_tasks: mend.yml
          when: >-
            railhead_plan is changed or railhead_held_by_play
            or (railhead_plan.reboot == "warm" and railhead_reboot | bool)

  # A batch in which every node fails would end the run before the reports are gathered.
  rescue:
    - name: Note the failure
      ansible.builtin.set_fact:
        railhead_failure: >-
          {{ ansible_failed_task.name }}:
          {{ ansible_failed_result.stderr | default('', true)
             or ansible_failed_result.msg | default('', true) or 'gave up' }}
