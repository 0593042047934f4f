# SPDX-License-Identifier: GPL-2.0-or-later
---
# The timer's check may write in the folder, and may not make it.
- name: Make the folder of feature files
  ansible.builtin.file:
    path: "{{ railhead_feature_folder }}"
    state: directory
    mode: "0755"

- name: Extend the package's settings to another folder
  when: railhead_feature_folder != railhead_usual_feature_folder
  block:
    - name: Make the folders for them
      ansible.builtin.file:
        path: "{{ item }}"
        state: directory
        mode: "0755"
      loop:
        - /etc/tmpfiles.d
        - /etc/systemd/system/railhead.service.d
        - /etc/systemd/system/railhead-.service.d

    - name: Remove the last boot's labels at each boot
      ansible.builtin.copy:
        content: |
          r! "{{ railhead_feature_folder }}/railhead"
        dest: /etc/tmpfiles.d/railhead-labels.conf
        mode: "0644"

    - name: Let the units write there
      ansible.builtin.copy:
        content: |
          [Service]
          ReadWritePaths="-{{ railhead_feature_folder }}"
        dest: /etc/systemd/system/{{ item }}.service.d/40-labels.conf
        mode: "0644"
      loop: [railhead, railhead-]
      notify: Reload systemd
