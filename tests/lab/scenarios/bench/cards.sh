# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For `make bench`: leaves "NAME NUMBER" lines in each case's file `figures`.

readonly ROUNDS=2 COMMAND_MS=10 RETRAIN_MS=3000 RELEASED=/lab/rig/released

figure() { # NAME NUMBER
	echo "$*" >>"$CASE_DIR/figures"
}

each_card() { # KNOB VALUE
	local address
	for address in "${RAILS[@]}"; do echo "$2" >"$CARDS/$address/$1"; done
}

# The time in microseconds, and the first card's commands, in all and under the lock of networking.
measure() { # NAME COMMAND...
	local card=$CARDS/${RAILS[0]} start total=0 count
	each_card commands 0
	each_card locked_commands 0
	start=${EPOCHREALTIME/./}
	"${@:2}" >/tmp/output
	figure "$1.time" $((${EPOCHREALTIME/./} - start))
	while read -r count _; do ((total += count)); done <"$card/commands"
	figure "$1.commands" $total
	figure "$1.locked" "$(<"$card/locked_commands")"
	cp "$card/commands" "$CASE_DIR/commands-$1"
}

# Each program has state of its own, and starts after a run of its timer.
measure_runs() { # NAME PROGRAM
	local state=(--state-dir "/run/$1")
	"$2" check --periodic "${state[@]}" >/dev/null
	measure "$1.check" "$2" check "${state[@]}"
	each_card slow all
	measure "$1.prolog" "$2" slurm-prolog "${state[@]}"
	each_card slow none
}

ask_infiniband_tools() {
	ibstat
}

ask_ethernet_tools() {
	local netdev object
	ibstat
	for netdev in "${NETDEVS[@]}"; do
		ethtool "$netdev"
		ethtool -a "$netdev"
		ethtool -S "$netdev"
		for object in app ets pfc; do dcb $object show dev "$netdev"; done
	done
}

race() { # LINK_TYPE
	local round
	busybox cp $RELEASED /usr/local/bin/released
	each_card slow_ms $COMMAND_MS
	for ((round = 0; round < ROUNDS; round++)); do
		measure_runs "$1.released" released
		measure_runs "$1.new" railhead
	done
	each_card slow all
	measure "$1.new.slow_check" railhead check --state-dir "/run/$1.new"
	measure "$1.tools" "ask_$1_tools"
}

case_infiniband() {
	power_on link=infiniband
	policy 'slurm = { action = "log"; };'
	race infiniband
}

case_ethernet() {
	power_on
	policy 'roce = { }; slurm = { action = "log"; };'
	rh 0 apply
	race ethernet
}

factory_node() { # [POWER_ON_OPTION]...
	power_on "$@"
	policy 'roce = { }; rails = { link_type = "ethernet"; };'
	busybox rm -rf /etc/nccl.conf /run/railhead
}

race_to_apply() { # NAME POWER_ON_OPTION...
	local round
	for ((round = 0; round < ROUNDS; round++)); do
		factory_node "${@:2}"
		measure "$1.released" $RELEASED apply --boot
		factory_node "${@:2}"
		measure "$1.new" railhead apply --boot
	done
}

case_first_apply() {
	race_to_apply apply knobs=dcbx_firmware:0
	race_to_apply takeover knobs=dcbx_firmware:1
}

case_boot() {
	factory_node knobs=dcbx_firmware:0
	each_card retrain_ms $RETRAIN_MS
	figure retrain $((RETRAIN_MS * 1000))
	measure slow_links railhead apply --boot

	forget_writes
	rh 0 apply --boot
	figure mstconfig "$(cat "$CARDS"/*/tool_accesses | grep -cvx 0 || true)"
}
