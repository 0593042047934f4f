/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of metrics, to which a file for each subject adds. */
#pragma once

#include "agent/report/result.h"
#include "probes/base/json.h"

/* Returns the list that takes the samples. A counter's name ends in "_total". */
json_t *add_metric(json_t *metrics, const char *name, const char *help);
/* These take over the reference to `labels`. */
void add_sample(json_t *samples, json_t *labels, int64_t value);
void add_real_sample(json_t *samples, json_t *labels, double value);
/* Unread gives no sample. */
void add_reading(json_t *samples, const struct function *function, struct number reading);

/* Names change between boots, so a device's series go by its address. */
json_t *labels_of(const struct function *function);
/* The same, with one more. */
json_t *labels_with(const struct function *function, const char *name, const char *value);

void add_link_metrics(json_t *metrics, const struct layout *layout);
void add_gpu_metrics(json_t *metrics, const struct layout *layout);
