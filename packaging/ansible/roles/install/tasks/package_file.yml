# SPDX-License-Identifier: GPL-2.0-or-later
---
# The file stays, so that the next run has nothing to copy.
- name: Copy the package
  ansible.builtin.copy:
    src: "{{ railhead_package_file }}"
    dest: /var/cache/railhead/
    mode: "0644"
    directory_mode: "0755"
  register: railhead_copy

- name: Install the copy
  when: not (ansible_check_mode and railhead_copy is changed)
  vars:
    railhead_copy_path: /var/cache/railhead/{{ railhead_package_file | basename }}
  block:
    - name: Install the .deb
      ansible.builtin.apt:
        deb: "{{ railhead_copy_path }}"
      when: railhead_package_file.endswith(".deb")

    # From a file, apt leaves out what the package only recommends.
    - name: Look for a firmware tool
      ansible.builtin.find:
        paths: [/usr/bin, /usr/sbin]
        patterns: [mstconfig, mlxconfig]
        file_type: any
      register: railhead_firmware_tools

    - name: Install mstflint, which switches link types
      ansible.builtin.apt:
        name: mstflint
      when: railhead_package_file.endswith(".deb") and not railhead_firmware_tools.matched

    # `make rpm` does not sign.
    - name: Install the .rpm
      ansible.builtin.dnf:
        name: "{{ railhead_copy_path }}"
        disable_gpg_check: true
      when: not railhead_package_file.endswith(".deb")
