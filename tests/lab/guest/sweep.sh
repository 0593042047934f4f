# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Has the firmware refuse one write, at each place in a run of railhead, and judges what is left.
# By default it takes a few places, picked by LAB_SEED; LAB_SWEEP=all takes them all.

# The policy moves DSCP 26, so that even a new card's map has to be written.
readonly SWEPT_POLICY=('roce = { priority = 4; }; rails = { mtu = 9000; };'
	'fix = [ "roce", "mtu" ];')
readonly SWEPT_QOS=(port=on mtu=9022 dcbx=host trust=dscp 'pfc=10,10' 'pause=0,0'
	"dscp_map=${DEFAULT_MAP:0:26}4${DEFAULT_MAP:27}" 'classes=0,0,0,0,4,0,6,0'
	'groups=0,1,2,3,0,4,5,6' 'shares=50,100,100,100,50,100,100,100' 'rates=0,0,0,0,0,0,0,0'
	'lossless=0,0,0,0,1,0,0,0' 'short_of_headroom=0,0,0,0,0,0,0,0' 'ecn=10,10' cnp_dscp=48 cnp_priority=6 cnp_priority_mode=0)

readonly SAMPLE_SIZE=4

new_node() {
	busybox rm -rf /run/railhead /etc/nccl.conf
	power_on rails=1 ofed mtu=4200
	policy "${SWEPT_POLICY[@]}"
	limit_rate 0 4 1
}

# Sets STATUS. The wait is short, since a link may be down for good.
try() { # COMMAND
	rh '0|1|3' "$1" --wait 3
	((STATUS)) || lacks "a run that exited with 0" "$(<"$OUT")" '"result": "failed"'
}

follow_advice_for_the_card() {
	follow_advice 'devlink |ip link '
	bring_up_netdevs
}

# READY means that the registers are right. Otherwise an apply mends the card, or its advice does.
expect_honest_and_mendable() {
	rh '0|1' check
	((STATUS)) || expect_registers "${RAILS[0]}" "${SWEPT_QOS[@]}"
	try apply
	if ((STATUS)); then
		follow_advice_for_the_card
		rh 0 apply
	fi
	expect_registers "${RAILS[0]}" "${SWEPT_QOS[@]}"
}

judge_apply() {
	((STATUS)) || expect_registers "${RAILS[0]}" "${SWEPT_QOS[@]}"
	expect_honest_and_mendable
}

# Prints "COMMAND COUNT_TO_LET_PASS" for the writes that the card has counted.
choose_places() { # REGEX_OF_COMMANDS
	local count name skip
	RANDOM=${LAB_SEED:-1}
	while read -r count name; do
		[[ $name =~ \.write$|^MODIFY_CONG_ && $name =~ $1 ]] || continue
		if [[ ${LAB_SWEEP:-} == all ]]; then
			for ((skip = 0; skip < count; skip++)); do echo "$name $skip"; done
		else
			echo "$name $((RANDOM % count))"
		fi
	done <"$CARDS/${RAILS[0]}/commands"
}

# A first run, with no fault, shows which writes there are. They must be of all the named kinds.
sweep() { # PREPARE apply|revert JUDGE REGISTER...
	local kind place places
	"$1"
	forget_writes
	rh '0|3' "$2"
	mapfile -t places < <(choose_places "${SWEEP_ONLY:-.}")
	for kind in "${@:4}"; do matches "the places" "${places[*]}" "$kind"; done
	RANDOM=${LAB_SEED:-1}
	while [[ ${LAB_SWEEP:-} != all ]] && ((${#places[@]} > SAMPLE_SIZE)); do
		place=$((RANDOM % ${#places[@]}))
		places=("${places[@]:0:place}" "${places[@]:place+1}")
	done
	for place in "${places[@]}"; do
		note "== refusing $place"
		"$1"
		# shellcheck disable=SC2086
		refuse_once "${RAILS[0]}" $place
		try "$2"
		file_is "$CARDS/${RAILS[0]}/refuse" ""
		"$3"
		echo "$place" >>"$CASE_DIR/places"
	done
}
