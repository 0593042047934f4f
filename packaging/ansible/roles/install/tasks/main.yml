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

- name: Prepare for Kubernetes
  ansible.builtin.include_tasks: kubernetes.yml
  when: railhead_kubernetes | bool

- name: Write the policy, if it is valid
  ansible.builtin.copy:
    content: |
      {{ railhead_policy | trim }}
      {% if railhead_added_keys | trim %}
      # BEGIN railhead.fabric.install
      {{ railhead_added_keys | trim }}
      # END railhead.fabric.install
      {% endif %}
    dest: /etc/railhead/policy.conf
    owner: root
    group: root
    mode: "0644"
    validate: railhead validate --policy %s
  when: railhead_policy | length > 0

- name: Add the role's keys to the node's own policy, if it stays valid
  ansible.builtin.blockinfile:
    path: /etc/railhead/policy.conf
    block: "{{ railhead_added_keys | trim }}"
    marker: "# {mark} railhead.fabric.install"
    create: true
    mode: "0644"
    validate: railhead validate --policy %s
  when: not railhead_policy and railhead_added_keys | trim | length > 0

# Starting the service would change a node that may be running jobs.
- name: Choose whether the units run at boot
  ansible.builtin.systemd:
    name: railhead.service
    enabled: "{{ railhead_enabled }}"
  # In check mode the package may not be there yet.
  ignore_errors: "{{ ansible_check_mode }}"
