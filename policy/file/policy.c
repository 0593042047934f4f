// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/file/policy.h"

#include <fnmatch.h>

#include "policy/file/keys.h"
#include "policy/file/prescan.h"

#define DEFAULT_PRIORITY 3
#define WHOLE 100000 /* in thousandths of a percent */

void policy_set_defaults(struct policy *policy)
{
	memset(policy, 0, sizeof(*policy));
	keys_set_defaults(policy_keys, policy);
}

static const char *classes_fault(const struct roce *roce)
{
	int shares = 0, unshared = 0;
	bool owns_default_class = false;
	word_set used = 0;

	for_each_entry(class, roce->classes, roce->class_count) {
		if (class->dscp == roce->cnp_dscp && class->priority != roce->cnp_priority)
			return "cnp_dscp is also a class's dscp, and one DSCP has one priority";
		if (class->lossless && roce->mode == ROCE_LOSSY)
			return "a class cannot be lossless in the mode \"lossy\"";
		if (used & class->use)
			return "two classes have the same use";
		for (const struct roce_class *other = roce->classes; other < class; other++)
			if (other->dscp == class->dscp || other->priority == class->priority)
				return "two classes have the same dscp or priority";
		used |= class->use;
		shares += MAX(class->share, 0);
		unshared += class->share == UNSET;
		owns_default_class |= class->priority == 0;
	}
	if (shares + unshared > 100)
		return "the shares add up to more than 100";
	if (owns_default_class && !unshared && shares != 100)
		return "with a class on priority 0 the shares must add up to 100";
	return NULL;
}

static struct roce_class short_form_class(const struct roce *roce)
{
	struct roce_class class = { .dscp = DEFAULT_DSCP,
				    .priority = DEFAULT_PRIORITY,
				    .share = roce->share,
				    .lossless = UNSET };

	if (roce->dscp != UNSET)
		class.dscp = roce->dscp;
	else if (roce->mode == ROCE_SPECTRUM_X)
		class.dscp = SPECTRUM_X_DSCP;
	if (roce->priority != UNSET)
		class.priority = roce->priority;
	return class;
}

/* Fills in the defaults that depend on other keys. Says what is wrong, or returns NULL. */
static const char *complete_roce(struct roce *roce)
{
	if (roce->class_count &&
	    (roce->dscp != UNSET || roce->priority != UNSET || roce->share != UNSET))
		return "give either classes, or dscp, priority and share";
	roce->dscp_by_mode = !roce->class_count && roce->dscp == UNSET;
	if (!roce->class_count)
		roce->classes[roce->class_count++] = short_form_class(roce);
	for_each_entry(class, roce->classes, roce->class_count)
		if (class->lossless == UNSET)
			class->lossless = roce->mode != ROCE_LOSSY;
	if (roce->ets == UNSET)
		roce->ets = roce->mode != ROCE_SPECTRUM_X;
	return classes_fault(roce);
}

static bool has_repeated_address(const struct policy *policy)
{
	for_each_entry(rule, policy->ports, policy->port_count)
		for (const struct port_rule *earlier = policy->ports; earlier < rule; earlier++)
			if (rule->address != UNSET && earlier->address == rule->address &&
			    !earlier->slot[0] && !earlier->model[0])
				return true;
	return false;
}

/* Reads the top level or a profile over what `policy` holds, and leaves it unfinished. */
static int read_layer(const config_setting_t *group, const struct key *keys, struct policy *policy,
		      struct error *err)
{
	const config_setting_t *roce = config_setting_get_member(group, "roce");
	struct roce trial;
	const char *fault;
	int r;

	/* A profile's form of the classes replaces the other form above it. */
	if (roce && config_setting_get_member(roce, "classes"))
		policy->roce.dscp = policy->roce.priority = policy->roce.share = UNSET;
	else if (roce && (config_setting_get_member(roce, "dscp") ||
			  config_setting_get_member(roce, "priority")))
		policy->roce.class_count = 0;
	r = keys_read(group, keys, policy, err);
	if (r == 0 && has_repeated_address(policy))
		return error_set(
			err, -EINVAL,
			"%u: ports: two entries have the same address, and only the first would "
			"hold",
			config_setting_source_line(config_setting_get_member(group, "ports")));
	if (r < 0 || !roce)
		return r;
	policy->roce.present = true;
	trial = policy->roce;
	fault = complete_roce(&trial);
	if (fault)
		return error_set(err, -EINVAL, "%u: roce: %s", config_setting_source_line(roce),
				 fault);
	return 0;
}

static bool fits(const char *pattern, const struct text *fact)
{
	return !*pattern || (known(*fact) && fnmatch(pattern, fact->value, FNM_CASEFOLD) == 0);
}

static bool profile_matches(const struct policy *policy, const struct host *host)
{
	struct text short_name = host->name;

	*strchrnul(short_name.value, '.') = '\0';
	return fits(policy->match.product, &host->product) &&
	       fits(policy->match.vendor, &host->vendor) &&
	       (fits(policy->match.host, &host->name) || fits(policy->match.host, &short_name));
}

/* A profile may turn down what the rest of the policy turns up, so the milder word wins. */
enum weight policy_weight(const struct policy *policy, enum check_id id)
{
	if (policy->checks_warn.has[id])
		return WEIGHT_ONLY_WARNS;
	return policy->checks_fail.has[id] ? WEIGHT_WARNINGS_FAIL : WEIGHT_USUAL;
}

bool policy_takes_version(const char *version)
{
	return version[0] != '.' && !version[strspn(version, "0123456789.")];
}

int policy_drain_limit(const struct policy *policy, int nodes)
{
	const char *text = policy->slurm_max_drained;
	const char *rest = text + strspn(text, "0123456789");
	int64_t thousandths = text_leading_thousandths(text);

	if (rest == text || thousandths < 0)
		return -EINVAL;
	if (!*rest)
		return (int)MIN(thousandths / 1000, INT_MAX);
	if (*rest == '.')
		rest += 1 + strspn(rest + 1, "0123456789");
	if (!text_equal(rest, "%") || thousandths > WHOLE)
		return -EINVAL;
	/* A share of a small cluster is still one node. */
	return (int)MAX(nodes * thousandths / WHOLE, thousandths > 0);
}

bool policy_sets_link_type(const struct policy *policy)
{
	bool named = policy->link_type != UNSET;

	for_each_entry(rule, policy->ports, policy->port_count)
		named |= rule->link_type != UNSET;
	return named && set_holds(policy->fix, FIX_LINK_TYPE);
}

static int read_profiles(const config_setting_t *profiles, const struct host *host,
			 struct policy *policy, struct error *err)
{
	AUTO_FREE struct policy *base = alloc_zeroed(sizeof(*base));
	AUTO_FREE struct policy *trial = alloc_zeroed(sizeof(*trial));

	if (!config_setting_is_list(profiles) &&
	    !(config_setting_is_array(profiles) && !config_setting_length(profiles)))
		return error_set(err, -EINVAL,
				 "%u: profiles: must be a list of groups in parentheses: ( { ... "
				 "}, { ... } )",
				 config_setting_source_line(profiles));
	*base = *policy;
	for (int i = 0; i < config_setting_length(profiles); i++) {
		const config_setting_t *profile = config_setting_get_elem(profiles, i);
		int r = 0;

		*trial = *base;
		if (config_setting_is_group(profile))
			r = read_layer(profile, profile_keys, trial, err);
		if (r < 0)
			return r;
		if (!trial->match.product[0] && !trial->match.vendor[0] && !trial->match.host[0])
			return error_set(
				err, -EINVAL,
				"%u: profiles: a profile needs a match on product, vendor or host",
				config_setting_source_line(profile));
		policy->a_profile_sets_link_type |= policy_sets_link_type(trial);
		if (host && !policy->profile && profile_matches(trial, host)) {
			*policy = *trial;
			policy->profile = i + 1;
		}
	}
	return 0;
}

/* libconfig says only "syntax error" or "duplicate setting name". */
static int explain_refusal(const config_t *config, struct error *err)
{
	const char *cause = config_error_text(config), *advice = "";

	if (text_after(cause, "duplicate"))
		advice = "; give each key once, and merge sections of the same name into one "
			 "section";
	else if (text_after(cause, "syntax"))
		advice = "; write section = { key = value; }; with text in double quotes, and no "
			 "unit after a number";
	return error_set(err, -EINVAL, "%d: %s%s", config_error_line(config), cause, advice);
}

static int read_config(config_t *config, const char *text, const struct host *host,
		       struct policy *policy, struct error *err)
{
	AUTO_FREE char *clean = NULL;
	const config_setting_t *profiles;
	int r = policy_prescan(text, &clean, err);

	if (r < 0)
		return r;
	if (!config_read_string(config, clean))
		return explain_refusal(config, err);
	policy->is_empty = !config_setting_length(config_root_setting(config));
	r = read_layer(config_root_setting(config), policy_keys, policy, err);
	profiles = config_lookup(config, "profiles");
	if (r < 0 || !profiles)
		return r;
	return read_profiles(profiles, host, policy, err);
}

int policy_parse(const char *text, const char *name, const struct host *host,
		 struct policy *ret_policy, struct error *err)
{
	struct error cause;
	config_t config;
	int r;

	policy_set_defaults(ret_policy);
	config_init(&config);
	r = read_config(&config, text, host, ret_policy, &cause);
	config_destroy(&config);
	if (r < 0)
		return error_set(err, r, "%s:%s", name, cause.message);
	complete_roce(&ret_policy->roce);
	return 0;
}

static bool model_fits(const char *pattern, const struct function *function)
{
	struct str ids =
		str_format("%04x:%04x", (int)function->vendor.value, (int)function->device.value);

	return fits(pattern, &function->model) || strcasecmp(pattern, ids.s) == 0;
}

bool port_rule_names_a_card(const struct port_rule *rule)
{
	return rule->address != UNSET || rule->slot[0];
}

bool port_rule_fits(const struct port_rule *rule, const struct function *function)
{
	const char *slot = function_slot(function);

	return (rule->address == UNSET || rule->address == function->address) &&
	       (rule->function == UNSET ||
		rule->function == (int)address_function(function->address)) &&
	       (!rule->slot[0] || (slot && strcasecmp(rule->slot, slot) == 0)) &&
	       model_fits(rule->model, function);
}

const struct port_rule *policy_port_rule(const struct policy *policy,
					 const struct function *function)
{
	for_each_entry(rule, policy->ports, policy->port_count)
		if (port_rule_fits(rule, function))
			return rule;
	return NULL;
}

const struct roce_class *policy_class_of(const struct policy *policy, enum roce_user user)
{
	for_each_entry(class, policy->roce.classes, policy->roce.class_count)
		if (set_holds(class->use, user))
			return class;
	return &policy->roce.classes[0];
}
