/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of gpu.health that is about NVML itself: it may refuse to start, crash or hang. */
#pragma once

#include "policy/findings/check.h"

/* Notes nothing where NVML answered. */
void judge_nvml(struct judge *judge);
/* The GPU that NVML was asked about when its worker was lost, or NULL. */
const struct function *gpu_that_stopped_nvml(const struct node *node);
/* For a code with which NVML refused to start, or to open a GPU. */
void advise_on_nvml_code(struct finding *finding, int64_t code);
