# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Take the node out of service
  when: railhead_scheduler != "none"
  block:
    - name: Leave a node that is down and not drained
      ansible.builtin.fail:
        msg: Slurm could give it jobs at any moment; drain or resume it first
      when: railhead_held and "DRAIN" not in railhead_slurm_flags

    # The hook's drain is taken over, or it could end half way. An administrator's is kept.
    - name: Drain
      ansible.builtin.command:
        argv:
          - "{{ railhead_scontrol }}"
          - update
          - NodeName={{ railhead_slurm_node }}
          - State=DRAIN
          - Reason={{ railhead_play_mark }} remediation
      delegate_to: "{{ railhead_slurm_host }}"
      changed_when: true
      when: railhead_held_by_hook or not railhead_held

    - name: Wait for the jobs to end
      ansible.builtin.command:
        argv:
          - "{{ railhead_squeue }}"
          - --all
          - --noheader
          - --format=%A
          - --states=CONFIGURING,RUNNING,SUSPENDED,STOPPED,COMPLETING
          - --nodelist={{ railhead_slurm_node }}
      delegate_to: "{{ railhead_slurm_host }}"
      register: railhead_jobs
      changed_when: false
      until: railhead_jobs.rc == 0 and not railhead_jobs.stdout
      retries: "{{ [railhead_jobs_timeout | int // railhead_jobs_poll | int, 1] | max }}"
      delay: "{{ railhead_jobs_poll | int }}"

- name: Apply
  railhead.fabric.railhead:
    force: "{{ railhead_force }}"
    wait: "{{ railhead_wait }}"
    accept: "{{ railhead_any_verdict }}"
  register: railhead_applied

# A link type that is still pending after a reboot asks for a power cycle, so no run repeats this.
- name: Activate the link type
  when: railhead_applied.reboot == "warm" and railhead_reboot | bool
  block:
    - name: Reboot
      ansible.builtin.reboot:
        msg: railhead is activating a new link type
        reboot_timeout: "{{ railhead_reboot_timeout }}"

    # railhead.service may still be at work, and hold the lock for as long as it waits for links.
    - name: Apply what the reboot undid
      railhead.fabric.railhead:
        force: "{{ railhead_force }}"
        wait: "{{ railhead_wait }}"
        timeout: 600
        accept: "{{ railhead_any_verdict }}"

- name: Verify
  railhead.fabric.railhead:
    state: checked
    accept: "{{ railhead_accept }}"

# An administrator may have taken the node in the meantime.
- name: Ask Slurm again
  ansible.builtin.import_tasks: slurm_state.yml

# A long reboot leaves the node DOWN too. RESUME clears that, but also cancels a pending reboot.
- name: Resume
  ansible.builtin.command:
    argv:
      - "{{ railhead_scontrol }}"
      - update
      - NodeName={{ railhead_slurm_node }}
      - State={{ "RESUME" if "DOWN" in railhead_slurm_flags else "UNDRAIN" }}
  delegate_to: "{{ railhead_slurm_host }}"
  changed_when: true
  when: railhead_held_by_play
