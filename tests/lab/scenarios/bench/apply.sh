# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For `make bench`: leaves "NAME NUMBER" lines in each case's file `figures`.

readonly ROUNDS=6 RETRAIN_MS=3000

factory_node() {
	power_on
	policy 'roce = { }; rails = { link_type = "ethernet"; };'
	busybox rm -rf /etc/nccl.conf /run/railhead
}

figure() { # NAME NUMBER
	echo "$*" >>"$CASE_DIR/figures"
}

# In microseconds. The output stays in the guest's memory, since the case's folder is slow.
timed() { # NAME COMMAND...
	local start=${EPOCHREALTIME/./}
	"${@:2}" >/tmp/output || return
	figure "$1" $((${EPOCHREALTIME/./} - start))
}

# Each contender starts from the factory's settings, and must leave a node that railhead passes.
contend() { # NAME COMMAND...
	factory_node
	# Now and then dcb 6.1 takes one request's acknowledgement for the next one's answer.
	until timed "$@"; do
		if [[ $1 == apply ]] || ((++spoilt > ROUNDS)); then fail "$* failed"; fi
		factory_node
	done
	((round > 0)) || rh 0 check --wait 10
}

case_speed() {
	local round spoilt=0
	power_on
	busybox cp /lab/sources/scenarios/bench/qos-by-hand /usr/local/bin
	for ((round = 0; round < ROUNDS; round++)); do
		contend careful qos-by-hand careful "${RAILS[@]}"
		contend blind qos-by-hand blind "${RAILS[@]}"
		contend apply railhead apply --boot --early --json
		timed start railhead --version
	done
}

case_boot() {
	local address
	factory_node
	for address in "${RAILS[@]}"; do knob "$address" retrain_ms $RETRAIN_MS; done
	figure retrain $((RETRAIN_MS * 1000))
	timed apply_and_wait railhead apply --boot --json

	forget_writes
	rh 0 apply --boot
	figure mstconfig "$(cat "$CARDS"/*/tool_accesses | grep -cvx 0 || true)"
}
