# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Install the package from the node's repositories
  ansible.builtin.package:
    name: "{{ railhead_package }}"
    state: present
  when: not railhead_package_file

- name: Install the package from a file
  ansible.builtin.include_tasks: package_file.yml
  when: railhead_package_file | length > 0

- name: Write the policy, if it is valid
  ansible.builtin.copy:
    content: "{{ railhead_policy | trim }}\n"
    dest: /etc/railhead/policy.conf
    owner: root
    group: root
    mode: "0644"
    validate: railhead validate --policy %s
  when: railhead_policy | length > 0

# Starting the service would change a node that may be running jobs.
- name: Choose whether the units run at boot
  ansible.builtin.systemd:
    name: railhead.service
    enabled: "{{ railhead_enabled }}"
  # In check mode the package may not be there yet.
  ignore_errors: "{{ ansible_check_mode }}"
