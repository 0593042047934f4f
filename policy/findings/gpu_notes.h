/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the checks of a GPU's health share: how they name it, and what they advise. */
#pragma once

#include "policy/findings/check.h"

enum remedy {
	REMEDY_RESET,
	REMEDY_REBOOT,
	REMEDY_REPLACE
};

/* Like note(), with the GPU's slot, module and serial number in its name. */
struct finding *note_gpu(struct judge *judge, enum status status, const struct function *gpu,
			 const char *format, ...) PRINTF_LIKE(4);

/* For the finding's subject, which may be the node unless the remedy is a replacement. */
void advise_remedy(struct finding *finding, enum remedy remedy);

/* Whether the driver says that jobs cannot use the GPU until it is reset or the node rebooted. */
bool recovery_is_needed(int64_t action);
