// SPDX-License-Identifier: GPL-2.0-or-later
/* gpu.xid: the errors that NVIDIA's driver has logged of GPUs and NVSwitches. */
#include "policy/findings/events.h"
#include "policy/findings/gpu_notes.h"
#include "probes/facts/xids.h"

static bool list_holds(const struct xid_list *list, int code)
{
	for_each_entry(entry, list->codes, list->count)
		if (*entry == code)
			return true;
	return false;
}

/* By its number alone. */
static enum status usual_status(const struct policy *policy, const struct event *event)
{
	if (list_holds(&policy->xids_fail, event->code))
		return STATUS_FAIL;
	if (list_holds(&policy->xids_warn, event->code))
		return STATUS_WARN;
	if (list_holds(&policy->xids_ignore, event->code) || xid_class_of(event) == XID_HARMLESS)
		return STATUS_PASS;
	return xid_class_of(event) >= XID_RESET ? STATUS_FAIL : STATUS_WARN;
}

static bool health_is_judged(const struct judge *judge)
{
	for_each_finding(finding, judge->findings)
		if (finding->check->id == CHECK_gpu_health && finding->why != WHY_TURNED_OFF)
			return true;
	return false;
}

/* Where the driver offers its recovery action, that decides, and gpu.health judges it. */
static enum status present_status(const struct judge *judge, const struct function *device,
				  const struct event *event)
{
	enum status status = usual_status(judge->policy, event);

	if (event->over)
		return STATUS_PASS;
	if (status == STATUS_FAIL && recovery_is_needed(device->recovery_action.value) &&
	    !health_is_judged(judge))
		return STATUS_FAIL;
	if (known(device->recovery_action) && xid_ends_with_recovery(event))
		status = device->recovery_action.value == RECOVERY_NONE ? STATUS_PASS
									: MIN(status, STATUS_WARN);
	else if (known(device->recovery_action) &&
		 !list_holds(&judge->policy->xids_fail, event->code))
		status = MIN(status, STATUS_WARN);
	if (status == STATUS_WARN && !event_is_recent(&judge->node->host, event))
		return STATUS_PASS;
	return status;
}

/* Xid 154 names an action, so any other says more. */
static int rank(const struct event *event)
{
	return event->code == XID_RECOVERY_ACTION ? -1 : (int)xid_class_of(event);
}

struct complaint {
	enum status status;
	const struct event *event; /* that says most, of those with this status */
	enum xid_class class;	   /* the worst of them */
};

static struct complaint complaint_of(const struct judge *judge, const struct function *device)
{
	struct complaint worst = { .status = STATUS_PASS };

	for_each_event(event, &device->kernel_events) {
		enum status status = present_status(judge, device, event);

		if (status == STATUS_PASS || status < worst.status)
			continue;
		if (status > worst.status)
			worst = (struct complaint){ .status = status, .event = event };
		if (rank(event) > rank(worst.event))
			worst.event = event;
		worst.class = MAX(worst.class, xid_class_of(event));
	}
	return worst;
}

static struct str number_text(const struct event *event)
{
	if (event->code == XID_NOT_STARTED)
		return str_format("an error");
	return str_format("%s %d", event->code >= FIRST_SXID ? "SXid" : "Xid", event->code);
}

static struct str xid_text(const struct event *event)
{
	return str_format("%s (%s)", number_text(event).s,
			  xid_meaning(event) ?: "which the policy lists");
}

/* Whether a finding on this GPU, or with NULL on any or the node, weighs as much as `status`. */
static bool has_finding(const struct judge *judge, const struct function *gpu, enum status status)
{
	enum status weighed = status_weighed(status, policy_weight(judge->policy, CHECK_gpu_xid));

	for_each_finding(finding, judge->findings) {
		/* This check's own findings are weighed only when it has ended. */
		enum status alike = finding->check == judge->check ? status : MAX(status, weighed);

		/* The driver's version explains no Xid. */
		if (finding->check->id == CHECK_gpu_driver || (gpu && finding->subject != gpu))
			continue;
		if (finding->status == STATUS_FAIL || finding->status == alike)
			return true;
	}
	return false;
}

/* The driver may ask for a reboot on behalf of all GPUs, and log that for each. */
static bool only_follows_a_reboot(const struct complaint *complaint)
{
	return complaint->event && complaint->event->code == XID_RECOVERY_ACTION &&
	       complaint->event->detail == RECOVERY_NODE_REBOOT;
}

static bool is_told_elsewhere(const struct judge *judge, const struct function *device,
			      const struct complaint *complaint)
{
	if (only_follows_a_reboot(complaint) ||
	    (complaint->status == STATUS_WARN &&
	     device->recovery_action.value == RECOVERY_NODE_REBOOT))
		return has_finding(judge, NULL, complaint->status);
	return has_finding(judge, device, complaint->status);
}

static void advise_on_hardware(struct finding *finding, const struct complaint *complaint)
{
	if (complaint->event->code == XID_NO_POWER)
		advise(finding, "Check its power cables first.");
	advise_remedy(finding, REMEDY_REPLACE);
}

static void advise_on_failure(struct finding *finding, const struct complaint *complaint)
{
	if (complaint->class == XID_HARDWARE) {
		advise_on_hardware(finding, complaint);
	} else if (finding->subject->kind.value == KIND_NVSWITCH ||
		   complaint->class == XID_REBOOT ||
		   finding->subject->recovery_action.value == RECOVERY_NODE_REBOOT) {
		advise_remedy(finding, REMEDY_REBOOT);
	} else {
		advise_remedy(finding, REMEDY_RESET);
		advise(finding,
		       "A reset may leave no trace in the log, so run `railhead clear %s` "
		       "after it.",
		       address_text(finding->subject->address).s);
	}
}

static void advise_on_warning(struct finding *finding, const struct complaint *complaint)
{
	if (complaint->class == XID_HARDWARE)
		advise_on_hardware(finding, complaint);
	else if (recovery_is_needed(finding->subject->recovery_action.value))
		advise_remedy(finding,
			      finding->subject->recovery_action.value == RECOVERY_NODE_REBOOT
				      ? REMEDY_REBOOT
				      : REMEDY_RESET);
	else if (finding->subject->kind.value == KIND_NVSWITCH)
		advise(finding,
		       "If jobs fail, reboot the node. If it comes back, ask the vendor to "
		       "replace the baseboard.");
	else if (complaint->class <= XID_WEAR)
		advise(finding, "Jobs can go on. Reset the GPU when it is next idle.");
	else
		advise(finding,
		       "If jobs fail on the GPU, reset it. If the error comes back, ask the "
		       "vendor for a replacement.");
	advise_on_expiry(finding);
}

static void note_complaint(struct judge *judge, const struct function *device,
			   const struct complaint *complaint)
{
	const struct event *event = complaint->event;
	bool told = is_told_elsewhere(judge, device, complaint);
	struct finding *finding =
		note_gpu(judge, told ? STATUS_SKIP : complaint->status, device, "logged %s%s",
			 xid_text(event).s, event_time_text(&judge->node->host, event).s);

	if (told) {
		finding->why = WHY_TOLD_ELSEWHERE;
		return;
	}
	contrast(finding, number_text(event), str_format("no such error"));
	/* A number that only the policy counts may be a job's doing, and on every node at once. */
	finding->is_local = finding->is_hardware = complaint->class != XID_HARMLESS;
	finding->may_be_normal = complaint->class <= XID_WEAR;
	if (complaint->status == STATUS_FAIL)
		advise_on_failure(finding, complaint);
	else
		advise_on_warning(finding, complaint);
}

/* The Xid that has come in too many boots, or NULL. */
static const struct event *held_xid(const struct policy *policy, const struct function *gpu)
{
	for_each_event(event, &gpu->xid_history)
		if (policy->xid_hold_after && event->count >= policy->xid_hold_after &&
		    usual_status(policy, event) == STATUS_FAIL)
			return event;
	return NULL;
}

/* Also beside another check's finding, whose reset or reboot would not end it. */
static void judge_history(struct judge *judge, const struct function *gpu)
{
	const struct event *event = held_xid(judge->policy, gpu);
	struct finding *finding;

	if (!event)
		return;
	finding = note_gpu(judge, STATUS_FAIL, gpu,
			   "is held as faulty: it has logged %s in %d boot%s", xid_text(event).s,
			   event->count, plural(event->count));
	contrast(finding, number_text(event), str_format("no such error"));
	advise_remedy(finding, REMEDY_REPLACE);
}

static void judge_events(struct judge *judge, bool followers)
{
	for_each_function(device, judge->node) {
		struct complaint complaint;

		if (!function_has_xids(device) && device->kind.value != KIND_NVSWITCH)
			continue;
		if (held_xid(judge->policy, device))
			continue;
		complaint = complaint_of(judge, device);
		if (complaint.event && only_follows_a_reboot(&complaint) == followers)
			note_complaint(judge, device, &complaint);
	}
}

static void judge_history_file(struct judge *judge)
{
	for_each_gpu(gpu, judge->layout) {
		struct finding *finding;

		if (!unreadable(gpu->function->xid_history))
			continue;
		finding =
			note(judge, STATUS_WARN, NULL, "cannot read the Xids of earlier boots: %s",
			     strerror(gpu->function->xid_history.is.error));
		advise(finding, "Check the disk that holds railhead's state. If xids.json there is "
				"damaged, `railhead clear` replaces it.");
		return;
	}
}

/* Containers and ordinary users are commonly denied the log, and that says nothing of a GPU. */
static bool note_if_log_unread(struct judge *judge)
{
	struct fact is = judge->node->host.kernel_records_missed.is;

	if (is.state == FACT_ABSENT)
		note_skip(judge, WHY_NOT_IN_SOURCE, NULL, "there is no /dev/kmsg here");
	else if (is.error == EACCES || is.error == EPERM)
		note_skip(judge, WHY_NOT_IN_SOURCE, NULL,
			  "reading the kernel log takes CAP_SYSLOG and access to /dev/kmsg");
	else
		note_if_unread(judge, NULL, is, "the kernel log");
	return is.state != FACT_KNOWN;
}

static bool has_nvidia_gpu(const struct layout *layout)
{
	for_each_gpu(gpu, layout)
		if (function_has_xids(gpu->function))
			return true;
	return false;
}

static void judge_gpu_xid(struct judge *judge)
{
	int missed = (int)judge->node->host.kernel_records_missed.value;
	size_t before = judge->findings->count;

	if (!has_nvidia_gpu(judge->layout))
		return;
	for_each_gpu(gpu, judge->layout)
		judge_history(judge, gpu->function);
	judge_events(judge, false);
	judge_events(judge, true);
	judge_history_file(judge);
	if (note_if_log_unread(judge) || judge->findings->count > before)
		return;
	if (missed)
		note(judge, STATUS_PASS, NULL,
		     "no Xid needs attention, in a log that lost %d record%s before they were read",
		     missed, plural(missed));
	else
		note(judge, STATUS_PASS, NULL, "no Xid needs attention");
}

const struct check check_gpu_xid = {
	.id = CHECK_gpu_xid,
	.judge_node = judge_gpu_xid,
	.can_fail = true,
	.is_local = true,
	.is_hardware = true,
	.step = IN_STEP(STEP_PLACEMENT),
	.stops_traffic = true,
	.finds = "Fails if an NVIDIA GPU has logged an Xid that needs a reset, a reboot or a "
		 "replacement. An Xid is the number of an error of NVIDIA's driver. Also fails if "
		 "such an Xid has come in three boots, or as many as `xids.hold_after` says. "
		 "Warns for a day after worn memory, NVLink errors and fatal NVSwitch errors. If "
		 "the driver says which recovery it needs, railhead follows that. Xids that a job "
		 "itself causes do not count.",
	.reads = "The kernel log of this boot, and railhead's record of earlier boots.",
	.matters = "After such an error every job on the GPU fails, although the GPU stays on the "
		   "bus and keeps its driver.",
	.mend = "Do what the finding says. To treat an Xid differently, list it under `xids` in "
		"the policy.",
};
