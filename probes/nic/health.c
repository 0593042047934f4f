// SPDX-License-Identifier: GPL-2.0-or-later
/* What `devlink health` would tell of a card's firmware. The kernel answers from memory. */
#include <netlink/genl/genl.h>

#include "probes/base/netlink.h"
#include "probes/machine/reader.h"

/* From linux/devlink.h, which is too old in the oldest supported distributions. */
#define CMD_HEALTH_REPORTER_GET 52
#define ATTR_BUS_NAME 1
#define ATTR_DEV_NAME 2
#define ATTR_REPORTER 114
#define ATTR_REPORTER_NAME 115
#define ATTR_REPORTER_STATE 116
#define ATTR_REPORTER_ERR_COUNT 117
#define ATTR_REPORTER_RECOVER_COUNT 118

struct reporter {
	struct fact is;
	bool in_error;
	int64_t errors, recoveries;
};

static void parse_answer(struct nlmsghdr *answer, void *context)
{
	const struct nlattr *nest = nlmsg_find_attr(answer, GENL_HDRLEN, ATTR_REPORTER);
	const struct nlattr *state, *errors, *recoveries;
	struct reporter *reporter = context;

	if (!nest)
		return;
	state = nla_find(nla_data(nest), nla_len(nest), ATTR_REPORTER_STATE);
	errors = nla_find(nla_data(nest), nla_len(nest), ATTR_REPORTER_ERR_COUNT);
	recoveries = nla_find(nla_data(nest), nla_len(nest), ATTR_REPORTER_RECOVER_COUNT);
	if (state && errors && recoveries)
		*reporter = (struct reporter){
			.is.state = FACT_KNOWN,
			.in_error = nla_get_u8(state) != 0,
			.errors = (int64_t)MIN(nla_get_u64(errors), NUMBER_MAX),
			.recoveries = (int64_t)MIN(nla_get_u64(recoveries), NUMBER_MAX),
		};
}

/* By name, since a dump would wait for whichever card is being recovered. */
static struct reporter ask(const struct function *function, const char *name)
{
	AUTO(release_message)
	struct nl_msg *request = netlink_generic_message("devlink", CMD_HEALTH_REPORTER_GET);
	struct reporter reporter = { .is = fact_unreadable(EBADMSG) };
	int r;

	if (!request)
		return (struct reporter){ .is.state = FACT_UNSEEN };
	nla_put_string(request, ATTR_BUS_NAME, "pci");
	nla_put_string(request, ATTR_DEV_NAME, address_text(function->address).s);
	nla_put_string(request, ATTR_REPORTER_NAME, name);
	r = netlink_request(NETLINK_GENERIC, request, parse_answer, &reporter);
	/* It is in another network namespace, or has no such reporter, as a VF may not. */
	if (r == -ENODEV || r == -EINVAL || r == -EOPNOTSUPP)
		return (struct reporter){ .is.state = FACT_ABSENT };
	return r < 0 ? (struct reporter){ .is = fact_unreadable(r) } : reporter;
}

static void read_health(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct reporter fatal = ask(reading->function, "fw_fatal");
	struct reporter other = ask(reading->function, "fw");

	nic->firmware_crashed = (struct number){ .is = fatal.is, .value = fatal.in_error };
	nic->firmware_crashes = (struct number){ .is = fatal.is, .value = fatal.errors };
	nic->firmware_recoveries = (struct number){ .is = fatal.is, .value = fatal.recoveries };
	nic->firmware_errors = (struct number){ .is = other.is, .value = other.errors };
}

/* Other drivers give the same names other meanings. */
static bool is_mlx5(const struct reading *reading)
{
	return text_equal(reading->function->driver.value, "mlx5_core");
}

/*
 * Optional, because a firmware update holds the card's devlink lock for minutes. Without these
 * facts a crashed card still fails, by its port state.
 */
const struct reader health_reporters_reader = {
	.name = "health_reporters",
	.what = "a card's health reporters",
	.facts = &health_reporter_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = LIVE_ONLY | OPTIONAL,
	.applies = is_mlx5,
	.read = read_health,
};
