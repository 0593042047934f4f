// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/settings/qos_limits.h"

#include <inttypes.h>

#include "policy/settings/qos.h"
#include "probes/facts/link.h"

#define SLOWEST_SPEED 40000 /* Mb/s; mlx5 reckons with no less */
#define LARGEST_FRAME 10240 /* with a cell to spare */
#define CHOKING_FACTOR 10
/* The driver rounds a size down to the card's cell. This is a multiple of each card's. */
#define BUFFER_STEP 2304

/* Early in a boot the link is down, and only the policy may know its speed. Else negative. */
static int64_t speed_of(const struct layout *layout, const struct function *function)
{
	if (known(function->nic.speed))
		return function->nic.speed.value;
	return layout->policy->rate * INT64_C(1000);
}

static struct fact read_max_rate(const struct node *node, const struct function *function,
				 struct value *value)
{
	memcpy(value->numbers, function->nic.tc_max_rate.value, sizeof(value->numbers));
	return function->nic.tc_max_rate.is;
}

/* Only the classes that NCCL and rdma_cm send in: a limit on any other may well be meant. */
static bool want_max_rate(const struct layout *layout, const struct function *function,
			  struct value *value)
{
	const struct policy *policy = layout->policy;
	const struct nic *nic = &function->nic;
	int64_t speed = speed_of(layout, function);

	if (!qos_is_managed(layout, function) || set_holds(policy->roce.keep, KEEP_MAX_RATE))
		return false;
	for (enum roce_user user = USER_NCCL; user <= USER_RDMA_CM; user++) {
		int priority = policy_class_of(policy, user)->priority;
		int class = policy->roce.ets ? priority : nic->priority_tc.value[priority];
		int32_t *limit = &value->numbers[class % PRIORITIES];

		if (speed < 0 || *limit < speed)
			*limit = 0;
	}
	return true;
}

static struct str max_rate_text(const struct value *value)
{
	struct str text = { "" };

	for (int class = 0; class < PRIORITIES; class ++)
		if (value->numbers[class])
			str_join(&text, ", ", "%s on class %d", rate_text(value->numbers[class]).s,
				 class);
	return text.s[0] ? text : str_format("none");
}

/* Whether a limit leaves RoCE so little of the port's speed that no job could go on. */
static bool max_rate_chokes(const struct layout *layout, const struct function *function)
{
	struct comparison rates = setting_compare(&setting_max_rate, layout, function);

	if (!rates.differs)
		return false;
	for (int class = 0; class < PRIORITIES; class ++)
		if (rates.found.numbers[class] != rates.wanted.numbers[class] &&
		    rates.found.numbers[class] < speed_of(layout, function) / CHOKING_FACTOR)
			return true;
	return false;
}

const struct setting setting_max_rate = {
	.name = "max_rate",
	.title = "rate limit",
	.subject = ON_ETHERNET_RAIL,
	.fixup = FIX_ROCE,
	.stage = STAGE_ROCE,
	.group = GROUP_QOS,
	.shape = VALUE_NUMBERS,
	.read = read_max_rate,
	.want = want_max_rate,
	.text = max_rate_text,
	.warning = "The limit slows every job.",
	.is_grave = max_rate_chokes,
};

/* mlx5's rule: room for what arrives between a pause frame and its effect, and for one frame. */
static int64_t lossless_size(const struct nic *nic, int64_t speed)
{
	int64_t bytes_per_gigabit = 301 + 216 * nic->cable_length.value / 100;

	return bytes_per_gigabit * MAX(speed, SLOWEST_SPEED) / 1000 + 272 * nic->mtu.value / 100 +
	       LARGEST_FRAME;
}

/* Before PFC is on, a buffer says nothing: the firmware shares them out anew when it comes on. */
static bool is_short(const struct nic *nic, int priority, int64_t speed)
{
	int buffer = nic->priority_buffer.value[priority] % PRIORITIES;

	return known(nic->buffer_sizes) && nic->buffer_room.value > 0 &&
	       set_holds(nic->pfc.value, priority) &&
	       nic->buffer_sizes.value[buffer] < lossless_size(nic, speed);
}

bool limits_find_shortage(const struct layout *layout, const struct function *function,
			  struct buffer_shortage *ret_shortage)
{
	const struct nic *nic = &function->nic;
	int64_t speed = speed_of(layout, function);

	for (int priority = 0; priority < PRIORITIES; priority++) {
		int buffer = nic->priority_buffer.value[priority] % PRIORITIES;

		if (!is_short(nic, priority, speed))
			continue;
		*ret_shortage = (struct buffer_shortage){ .priority = priority,
							  .buffer = buffer,
							  .size = nic->buffer_sizes.value[buffer],
							  .needed = lossless_size(nic, speed) };
		return true;
	}
	return false;
}

bool firmware_has_moved_buffers(const struct byte_list *before, const uint8_t *now)
{
	return known(*before) && memcmp(before->value, now, PRIORITIES) != 0;
}

static struct fact read_buffers(const struct node *node, const struct function *function,
				struct value *value)
{
	memcpy(value->numbers, function->nic.buffer_sizes.value, sizeof(value->numbers));
	return function->nic.buffer_sizes.is;
}

/*
 * The first write of a buffer takes all of them from the firmware for good. So one is enlarged only
 * where it cannot be the firmware's choice: it is too small at any speed, or PFC has failed on it.
 */
static bool want_buffers(const struct layout *layout, const struct function *function,
			 struct value *value)
{
	const struct roce *roce = &layout->policy->roce;
	const struct nic *nic = &function->nic;
	int64_t speed = speed_of(layout, function);
	/* At the least size the port would pause the switch for every second frame. */
	int64_t size = roundup(2 * lossless_size(nic, speed), BUFFER_STEP);
	int64_t judged_speed = known(nic->pfc_doubt) ? speed : SLOWEST_SPEED;

	if (!qos_is_managed(layout, function))
		return false;
	for_each_entry(class, roce->classes, roce->class_count) {
		int buffer = nic->priority_buffer.value[class->priority] % PRIORITIES;

		if (class->lossless && is_short(nic, class->priority, judged_speed))
			value->numbers[buffer] = (int32_t)MIN(size, NUMBER_MAX);
	}
	return true;
}

static struct str buffers_text(const struct value *value)
{
	struct str text = { "" };

	for (int buffer = 0; buffer < PRIORITIES; buffer++)
		if (value->numbers[buffer])
			str_join(&text, " ", "%d:%d", buffer, value->numbers[buffer]);
	return text.s[0] ? text : str_format("none");
}

static int refuse_buffers(const struct layout *layout, const struct function *function,
			  const struct value *to, struct error *err)
{
	const struct nic *nic = &function->nic;
	int64_t total = 0;

	for_each_row(size, to->numbers)
		total += *size;
	if (total <= nic->buffer_room.value)
		return 0;
	return error_set(err, -ENOSPC,
			 "the port has room for %d bytes of buffers, and these would take %" PRId64
			 "; make another buffer smaller with `dcb buffer set dev %s buffer-size`",
			 (int)nic->buffer_room.value, total, nic->netdev.value);
}

static const char *limit_buffers_undo(const struct value *written, struct value *old)
{
	return "the firmware does not take back buffers that were once written";
}

const struct setting setting_buffers = {
	.name = "buffers",
	.title = "receive buffer sizes",
	.subject = ON_ETHERNET_RAIL,
	.fixup = FIX_ROCE,
	.stage = STAGE_ROCE,
	.group = GROUP_QOS,
	.shape = VALUE_NUMBERS,
	.read = read_buffers,
	.want = want_buffers,
	.text = buffers_text,
	.refuse = refuse_buffers,
	.limit_undo = limit_buffers_undo,
	.may_drop_packets = true,
	.part_of_qos = true,
	.holds_up_qos = true,
};
