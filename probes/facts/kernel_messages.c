// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A job chooses its name, of up to 15 characters. That name starts the kernel's line about a crash,
 * and stands in the middle of an Xid. So every pattern here is longer than a name, and is matched
 * at the start of the text, or at its last place in it.
 */
#include "probes/facts/kernel_messages.h"

#include <ctype.h>
#include <stdio.h>

#include "probes/facts/kernel_log.h"
#include "probes/facts/xids.h"

#define MOST_DETAIL 0xffff

const char *const module_errors[] = {
	"Power budget exceeded",
	"Long Range for non MLNX cable",
	"Bus stuck",
	"No EEPROM/retry timeout",
	"Enforce part number",
	"Unknown identifier",
	"High Temperature",
	"Bad or shorted cable/module",
	"powered down",
	NULL,
};

/* Parts of mlx5's lines, most of which begin with a function's name and a line number. */
static const struct {
	const char *text;
	enum nic_event code;
} nic_patterns[] = {
	{ "): Fatal error ", NIC_FATAL_ERROR },
	{ "health recovery succeeded", NIC_RECOVERED },
	{ "health recovery failed", NIC_NOT_RECOVERED },
	{ "Driver is in error state. Unloading", NIC_NOT_RECOVERED },
	{ "Health issue observed", NIC_HEALTH_ISSUE },
	{ ": synd 0x", NIC_SYNDROME },
	{ ": ext_synd 0x", NIC_EXTENDED_SYNDROME },
	{ "health compromised", NIC_HEARTBEAT_STOPPED },
	{ "Will cause a leak of a command resource", NIC_COMMAND_TIMEOUT },
	{ "High temperature on sensors", NIC_OVERHEATED },
	{ "Port module event[error]", NIC_MODULE_ERROR },
	{ "Cable unplugged", NIC_CABLE_UNPLUGGED },
	{ "Detected insufficient power", NIC_LACKS_POWER },
	{ "TX timeout detected", NIC_TRANSMIT_TIMEOUT },
};

static const struct message no_message;

static struct message event_of(enum kind kind, pci_address address, int code)
{
	return (struct message){
		.type = MESSAGE_EVENT, .kind = kind, .address = address, .code = code
	};
}

static const char *behind_last(const char *text, const char *marker)
{
	const char *last = NULL;

	while ((text = text_behind(text, marker)))
		last = text;
	return last;
}

static int hex_detail(const char *text)
{
	return (int)MIN(strtoul(text, NULL, 16), MOST_DETAIL);
}

/* Returns what follows it, or NULL. */
static const char *scan_code(const char *text, int *ret_code)
{
	char *end;
	long code;

	if (!text || !isdigit((unsigned char)*text))
		return NULL;
	code = strtol(text, &end, 10);
	if (code < 1 || code > LAST_XID)
		return NULL;
	*ret_code = (int)code;
	return end;
}

/* The short forms that people type, such as "1b:0.0", would fit into a job's name. */
static const char *scan_address(const char *text, pci_address *ret_address)
{
	const char *rest = address_scan(text, ret_address);

	return rest && (size_t)(rest - text) >= strlen("0000:1b:00.0") ? rest : NULL;
}

/* "0000:1b:00", which an Xid gives without the function. */
static const char *scan_card(const char *text, pci_address *ret_address)
{
	size_t length = strspn(text, "0123456789abcdefABCDEF:");
	struct str whole = str_format("%.*s.0", (int)MIN(length, 32), text);

	return scan_address(whole.s, ret_address) ? text + length : NULL;
}

/* "UNIT  Fatal   XC0 i0 Link 03 (...)", where others have "Nonfatal". */
static bool is_fatal_link_error(const char *text)
{
	const char *rest = behind_last(text, " Fatal ");
	int length = 0;

	/* A name could say "Fatal", but the driver's own word comes after it. */
	if (!rest || strstr(rest, "Nonfatal"))
		return false;
	sscanf(rest, " XC%*[0-9] i%*[0-9] Link %n", &length);
	return length >= (int)strlen("XC0 i0 Link");
}

static struct message with_recovery_action(struct message message, const char *text)
{
	const char *change = behind_last(text, "GPU recovery action changed from ");
	const char *action = change ? text_behind(change, " to 0x") : NULL;

	if (!action || !isxdigit((unsigned char)*action))
		return no_message;
	message.detail = hex_detail(action);
	return message;
}

static int cause_of_cleanup(const char *text)
{
	int code = 0;
	const char *end = scan_code(behind_last(text, " caused by previous Xid "), &code);

	return end && !*end && code != XID_RECOVERY_ACTION ? code : 0;
}

/* "PCI:0000:1b:00 GPU-I:01): 79, TEXT". Old drivers have no "PCI:". */
static struct message parse_xid(const char *text)
{
	struct message message = event_of(KIND_GPU, 0, 0);

	text = scan_card(text_after(text, "PCI:") ?: text, &message.address);
	if (!text || !(text = strchr(text, ')')))
		return no_message;
	text = scan_code(text_after(text, "): "), &message.code);
	if (!text || (*text && *text != ','))
		return no_message;
	if (message.code == XID_RECOVERY_ACTION)
		return with_recovery_action(message, text);
	if (xid_is_of_nvlink5(message.code) && is_fatal_link_error(text))
		message.detail = XID_FATAL;
	if (message.code == XID_CLEANUP)
		message.cause = cause_of_cleanup(text);
	return message;
}

/* A GPU that is lost while the driver probes or starts it may get no Xid. */
static struct message parse_gpu_trouble(const char *text)
{
	pci_address address;

	text = scan_address(text, &address);
	if (text && strstr(text, "fallen off the bus"))
		return event_of(KIND_GPU, address, XID_OFF_THE_BUS);
	if (text && text_after(text, ": RmInitAdapter failed"))
		return event_of(KIND_GPU, address, XID_NOT_STARTED);
	return no_message;
}

static struct message parse_gpu_driver(const char *text)
{
	const char *rest;

	if ((rest = text_after(text, "Xid (")))
		return parse_xid(rest);
	if (text_after(text, "loading NVIDIA UNIX "))
		return (struct message){ .type = MESSAGE_GPU_DRIVER_LOADED };
	if ((rest = text_after(text, "The NVIDIA GPU ")) || (rest = text_after(text, "GPU at ")) ||
	    (rest = text_after(text, "GPU ")))
		return parse_gpu_trouble(rest);
	return no_message;
}

/* "3: SXid (PCI:0000:05:00.0): 12028, Fatal, TEXT" */
static struct message parse_sxid(const char *text)
{
	struct message message = event_of(KIND_NVSWITCH, 0, 0);

	text = text_after(text + strspn(text, "0123456789"), ": SXid (PCI:");
	if (!text || !(text = scan_address(text, &message.address)))
		return no_message;
	text = scan_code(text_after(text, "): "), &message.code);
	if (!text)
		return no_message;
	/* The lines that follow repeat the number, with registers in place of a severity. */
	if (text_after(text, ", Fatal,"))
		message.detail = XID_FATAL;
	else if (!text_after(text, ", Non-fatal,") && !text_after(text, ", Correctable,"))
		return no_message;
	return message;
}

static int module_error_in(const char *text)
{
	for (int i = 0; module_errors[i]; i++)
		if (strstr(text, module_errors[i]))
			return i + 1;
	return 0;
}

static struct message parse_nic(const char *text)
{
	pci_address address;

	if (!(text = scan_address(text, &address)))
		return no_message;
	for_each_row(pattern, nic_patterns) {
		const char *rest = text_behind(text, pattern->text);
		struct message message = event_of(KIND_NIC, address, pattern->code);

		if (!rest)
			continue;
		if (pattern->code == NIC_SYNDROME)
			message.detail = hex_detail(rest);
		if (pattern->code == NIC_MODULE_ERROR)
			message.detail = module_error_in(rest);
		return message;
	}
	return no_message;
}

/* "0000:1b:00.0: [10de:2330] type 00 class 0x030200" */
static struct message parse_pci(const char *text)
{
	struct message message = { .type = MESSAGE_DEVICE_FOUND };

	text = scan_address(text, &message.address);
	return text && text_after(text, ": [") && strstr(text, "] type 00 class ") ? message
										   : no_message;
}

struct message message_parse(const char *text)
{
	const char *rest;

	if ((rest = text_after(text, "NVRM: ")))
		return parse_gpu_driver(rest);
	if ((rest = text_after(text, "nvidia-nvswitch")))
		return parse_sxid(rest);
	if ((rest = text_after(text, "mlx5_core ")))
		return parse_nic(rest);
	if ((rest = text_after(text, "pci ")))
		return parse_pci(rest);
	return no_message;
}
