/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why modprobe would not find a module, or the kernel not take it. */
#pragma once

#include "policy/checks/image/checks.h"

enum fault_code {
	FAULT_NONE,
	FAULT_RDMA_NOT_INDEXED,
	FAULT_NVIDIA_NOT_INDEXED,
	FAULT_FILE_MISSING,
	FAULT_DAMAGED,
	FAULT_COMPRESSION,
	FAULT_UNREADABLE,
	FAULT_BLACKLISTED,
	FAULT_RENAMED,
	FAULT_OTHER_KERNEL,
	FAULT_OTHER_RELEASE, /* it loads if no symbol that it uses has changed */
	FAULT_INSTALL_RULE,
	/* Only peermem has these. */
	FAULT_STUB,
	FAULT_OTHER_VERSION,
	FAULT_EXPORTER_BROKEN,
	FAULT_STALE_INDEX,
	FAULT_NO_EXPORTER,
	FAULT_OTHER_CRC,
};

struct load_fault {
	enum fault_code code;
	enum status status; /* a skip where another check has the finding */
	char message[512];
};

extern const struct load_fault no_load_fault;

struct load_fault make_fault(enum fault_code code, const char *format, ...) PRINTF_LIKE(2);
struct finding *note_load_fault(struct judge *judge, const struct load_fault *fault);

struct load_fault load_fault_of(const struct image_kernel *kernel, enum module_id id);
/* For a file whose content is not known, and that is not known to be damaged. */
struct load_fault unread_file_fault(const struct image_module *module);
/* Whether one cause, such as a lost file or a build for another kernel, stops both. */
bool modules_share_fault(const struct image_kernel *kernel, enum module_id a, enum module_id b);
/* Whether a module before it in the list has the same fault, and so the finding. */
bool fault_is_told_earlier(const struct image_kernel *kernel, enum module_id id);
