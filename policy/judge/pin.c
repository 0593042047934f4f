// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdarg.h>

#include "policy/findings/check.h"
#include "policy/judge/pin_parts.h"
#include "probes/base/version.h"

const struct pin_warning *pin_warning_of(const struct pin *pin, const char *path, size_t entry)
{
	for_each_pin_warning(warning, pin)
		if (text_equal(warning->path, path) && warning->entry == entry)
			return warning;
	return NULL;
}

void pin_warn(struct pin *pin, const char *path, size_t entry, const char *format, ...)
{
	struct pin_warning warning = { .path = path, .entry = entry };
	va_list args;

	if (pin_warning_of(pin, path, entry))
		return;
	va_start(args, format);
	vsnprintf(warning.text.s, sizeof(warning.text.s), format, args);
	va_end(args);
	/* It goes into a comment, which a line break would end. */
	text_clean(warning.text.s);
	append(pin->warnings, pin->warning_count, warning);
}

const struct finding *pin_fault(const struct pin *pin, enum check_id id,
				const struct function *subject)
{
	for_each_finding(finding, pin->findings)
		if (finding->check->id == id && finding->status >= STATUS_WARN &&
		    (!subject || finding->subject == subject))
			return finding;
	return NULL;
}

void raise_to(int *key, int64_t value)
{
	*key = (int)MAX(*key, value);
}

void raise_version_to(char *key, size_t size, const char *version)
{
	if (policy_takes_version(version) && strlen(version) < size &&
	    (!*key || version_compare(version, key) > 0))
		text_copy(key, size, version);
}

const struct key *pin_key(const char *path)
{
	const struct key *key = policy_keys;

	for (;;) {
		const char *rest = text_after(path, key->name);

		if (rest && !*rest)
			return key;
		if (rest && *rest == '.') {
			path = rest + 1;
			key = key->members;
		} else {
			key++;
		}
	}
}

bool pin_is_in_range(const char *path, int64_t value)
{
	return value >= pin_key(path)->least && value <= pin_key(path)->most;
}

/* Reading a policy turns the short form into a class, and makes one up where there is no `roce`. */
static void keep_roce(struct pin *pin)
{
	AUTO_FREE struct policy *defaults = alloc_zeroed(sizeof(*defaults));
	const struct finding *fault = pin_fault(pin, CHECK_roce_qos, NULL);
	struct roce *roce = &pin->policy.roce;

	policy_set_defaults(defaults);
	if (!roce->present)
		*roce = defaults->roce;
	roce->dscp = UNSET;
	roce->priority = UNSET;
	roce->share = UNSET;
	if (fault)
		pin_warn(pin, "roce", 0, "%s", fault->message);
}

void pin_node(const struct layout *layout, const struct findings *findings, struct pin *ret_pin)
{
	/* A site that only observes must not get a policy that changes nodes. */
	*ret_pin =
		(struct pin){ .layout = layout, .findings = findings, .policy = *layout->policy };
	pin_gpus(ret_pin);
	pin_pcie(ret_pin);
	pin_rails(ret_pin);
	pin_ports(ret_pin);
	keep_roce(ret_pin);
	ret_pin->text = pin_text(ret_pin);
}

void pin_free(struct pin *pin)
{
	free(pin->warnings);
	free(pin->text);
}
