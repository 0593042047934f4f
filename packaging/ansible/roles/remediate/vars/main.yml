# SPDX-License-Identifier: GPL-2.0-or-later
---
railhead_any_verdict: [ready, degraded, reboot-required, not-ready]

# The health hook undrains whatever begins with its own mark, so this play needs another.
railhead_hook_mark: "railhead:"
railhead_play_mark: "ansible-railhead:"

railhead_slurm_flags: >-
  {{ railhead_slurm.stdout | default('') | regex_findall('(?m)^ *State=(\S+)')
     | join | regex_findall('[A-Z_]+') }}
railhead_slurm_reason: >-
  {{ railhead_slurm.stdout | default('') | regex_findall('(?m)^ *Reason=(.*)') | join }}
railhead_held: "{{ railhead_slurm_flags | intersect(['DRAIN', 'DOWN', 'FAIL']) | length > 0 }}"
railhead_held_by_play: "{{ railhead_held and railhead_slurm_reason.startswith(railhead_play_mark) }}"
railhead_held_by_hook: "{{ railhead_held and railhead_slurm_reason.startswith(railhead_hook_mark) }}"

# Nodes that were lost on the way count too.
railhead_failed_hosts: >-
  {{ (ansible_play_hosts | map('extract', hostvars) | selectattr('railhead_failure', 'defined')
      | map(attribute='inventory_hostname') | list)
     + (ansible_play_hosts_all | difference(ansible_play_hosts)) }}
