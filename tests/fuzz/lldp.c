// SPDX-License-Identifier: GPL-2.0-or-later
/* lldpctl's record of a neighbour, which holds whatever that neighbour sent. */
#include "probes/fabric/lldp.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = text_of_input(data, size);
	struct nic nic = { 0 };

	lldp_parse(text, &nic);
	if (nic.switch_pfc.value < 0 || nic.switch_pfc.value > UINT8_MAX ||
	    nic.switch_frame_size.value < 0 || nic.switch_frame_size.value > UINT16_MAX)
		abort();
	if (!known(nic.switch_id) && (known(nic.switch_pfc) || known(nic.switch_frame_size)))
		abort();
	return 0;
}
