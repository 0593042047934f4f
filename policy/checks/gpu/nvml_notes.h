/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the checks that rest on NVML share: which GPUs they judge, and why they may judge none. */
#pragma once

#include "policy/findings/gpu_notes.h"

/* NVML opened it, and has not said that it is lost. */
static inline bool gpu_answered(const struct function *gpu)
{
	return is_false(gpu->gpu_code);
}

#define for_each_answering_gpu(it, layout) \
	for_each_gpu(it, layout)           \
		if (gpu_answered((it)->function))

/* Whether NVML was to be asked about some GPU. The others have their finding in gpu.alive. */
bool has_gpu_for_nvml(const struct layout *layout);
/* "the driver has lost the GPU (NVML's code 15)" */
struct str nvml_code_text(int64_t code);
/* Whether a refusal to start with this code says nothing against the node. */
bool nvml_code_is_harmless(int64_t code);

/* For the skip that was noted last: a failure that has drained the node may hide behind it. */
void keep_drain(struct judge *judge);
/* Notes such a skip for a GPU that NVML did not get to, or could not open. */
void note_if_unanswered(struct judge *judge, const struct function *gpu);
/* Notes a skip that says why no GPU answered, and returns whether none did. */
bool note_if_nvml_is_silent(struct judge *judge);
/* Notes a skip where NVLinks are down by design, and returns whether they are. */
bool note_if_nvlink_is_unused(struct judge *judge);
/* Like note_if_unread(), but never unknown, which would drain a node for one failed call. */
bool note_if_nvml_failed(struct judge *judge, const struct function *gpu, struct fact is,
			 const char *what);

/* Whether an earlier check has failed for this GPU, or with NULL for the node. */
bool check_has_failed(const struct judge *judge, enum check_id id, const struct function *subject);
/* Notes a skip for a GPU whose reset, reboot or replacement is asked for already. */
bool note_if_gpu_has_failed(struct judge *judge, const struct function *gpu);
/* A tray of a rack whose NVLink switches are in other trays. */
bool layout_is_nvlink_tray(const struct layout *layout);
/* Says that it may yet come right, if the node has only just booted. */
void allow_for_training(const struct judge *judge, struct finding *finding);
