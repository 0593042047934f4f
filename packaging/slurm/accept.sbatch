#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#SBATCH --job-name=railhead-accept
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --time=30
#
# sbatch --nodes=COUNT --gpus-per-node=ALL_OF_THEM accept.sbatch [OPTION of railhead accept]...
# Tests each node against its neighbour in the list, and compares the reports. Submit it from a
# folder that the nodes share, as root or as a user who may run `sudo -n railhead` on them.
set -euo pipefail

reports=railhead-accept-$SLURM_JOB_ID
railhead=(/usr/bin/railhead)
((EUID == 0)) || railhead=(sudo -n "${railhead[@]}")

# railhead pins perftest itself, and one node's failure must not end the others' tests.
on_every_node() {
	srun --ntasks-per-node=1 --cpu-bind=none --kill-on-bad-exit=0 --wait=0 "$@"
}

# shellcheck disable=SC2016 # the nodes expand these
say_if_ready='! "$@" check >/dev/null || echo "$SLURMD_NODENAME"'
# shellcheck disable=SC2016
play_role='role=$(sed -n "s/^$SLURMD_NODENAME //p" "$0") && exec "$@" $role'

# A node that is not ready would leave its partner unmeasured, so it goes without one. So does
# the odd one out; they are tested in loopback.
mkdir "$reports"
on_every_node sh -c "$say_if_ready" sh "${railhead[@]}" | sort -V |
	while read -r listener && read -r client; do
		echo "$listener --listen"
		echo "$client --peer $(sinfo -a -h -N -n "$listener" -o %o | sort -u)"
	done >"$reports/roles"

on_every_node --output="$reports/%N.json" --error="$reports/%N.log" \
	sh -c "$play_role" "$reports/roles" "${railhead[@]}" accept --json "$@" || true
/usr/bin/railhead fleet "$reports"/*.json --html "$reports/fleet.html"
