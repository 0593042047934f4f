# SPDX-License-Identifier: GPL-2.0-or-later
---
# The systemd module would fail in an image that has not booted.
- name: Reload systemd  # noqa: command-instead-of-module
  ansible.builtin.command:
    cmd: systemctl daemon-reload
    removes: /run/systemd/system
