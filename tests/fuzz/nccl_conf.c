// SPDX-License-Identifier: GPL-2.0-or-later
/* /etc/nccl.conf, and its lists of names. */
#include "probes/host/nccl_conf.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct host host = { 0 };
	const char *list = host.nccl_hca.value;
	AUTO_FREE char *opposite = NULL;

	nccl_conf_parse((const char *)data, size, &host);
	if (host.nccl_tc.value < 0 || host.nccl_tc.value > UINT8_MAX ||
	    host.nccl_gid_index.value < 0 || host.nccl_gid_index.value > NUMBER_MAX)
		abort();
	opposite = *list == '^' ? text_format("%s", list + 1) : text_format("^%s", list);
	if (!text_after(list, "^^") &&
	    nccl_list_selects(list, NCCL_MOST_DEVICES, "mlx5_1", 1) ==
		    nccl_list_selects(opposite, NCCL_MOST_DEVICES, "mlx5_1", 1))
		abort();
	return 0;
}
