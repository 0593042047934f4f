// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/import/import.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = text_of_input(data, size);
	struct node *node = blank_node();
	struct error err;

	if (import_lspci(text, node, &err) == 0)
		use_node(node);
	return 0;
}
