# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Each write of revert, refused once.

# shellcheck disable=SC1091
. /lab/sources/guest/sweep.sh

readonly KINDS=(DCBX_PARAM QPTS QPDPM QTCT QETCR PFCC PAOS PMTU CONG_STATUS CONG_PARAMS TRAFFIC_CLASS)

applied_node() {
	new_node
	ORIGINAL=$(restorable_registers "${RAILS[0]}")
	rh 0 apply
}

case_and_then_apply() {
	sweep applied_node revert expect_honest_and_mendable "${KINDS[@]}"
}

judge_revert() {
	# A port that the card left off has nothing left to put back, so only the first run tells of it.
	[[ $STATUS == 0 || $(<"$OUT") == *"link is still down"* ]] || try revert
	if ((STATUS)); then
		follow_advice_for_the_card
		rh 0 revert
	fi
	same "the registers" "$(restorable_registers "${RAILS[0]}")" "$ORIGINAL"
}

case_and_then_revert_again() {
	sweep applied_node revert judge_revert "${KINDS[@]}"
}
