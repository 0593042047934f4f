// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/export/metrics.h"

json_t *add_metric(json_t *metrics, const char *name, const char *help)
{
	const char *suffix = strrchr(name, '_');
	bool is_counter = suffix && text_equal(suffix, "_total");
	json_t *samples = json_array();

	json_push(metrics, json_pack("{ss+ssssso}", "name", "railhead_", name, "help", help, "type",
				     is_counter ? "counter" : "gauge", "samples", samples));
	return samples;
}

void add_sample(json_t *samples, json_t *labels, int64_t value)
{
	json_push(samples, json_pack("{sosI}", "labels", labels, "value", (json_int_t)value));
}

void add_real_sample(json_t *samples, json_t *labels, double value)
{
	json_push(samples, json_pack("{sosf}", "labels", labels, "value", value));
}

void add_reading(json_t *samples, const struct function *function, struct number reading)
{
	if (known(reading))
		add_sample(samples, labels_of(function), reading.value);
}

json_t *labels_of(const struct function *function)
{
	return must(json_pack("{ss}", "address", address_text(function->address).s));
}

json_t *labels_with(const struct function *function, const char *name, const char *value)
{
	json_t *labels = labels_of(function);

	json_put(labels, name, json_text(value));
	return labels;
}
