// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/session/service.h"

#include <syslog.h>

#include "probes/base/libraries.h"
#include "probes/base/text.h"

#define SYSTEMD_MANAGER \
	"org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"
#define BUS_TIMEOUT_US (UINT64_C(10) * 1000000)

void service_status(const char *text)
{
	struct error ignored;

	if (getenv("NOTIFY_SOCKET") && libsystemd_load(&ignored) == 0)
		libsystemd.notifyf(false, "STATUS=%s", text);
}

static void log_line(int priority, const char *text)
{
	struct error ignored;

	if (libsystemd_load(&ignored) == 0)
		libsystemd.journal_send("MESSAGE=%s", text, "PRIORITY=%d", priority,
					"SYSLOG_IDENTIFIER=railhead", NULL);
}

void service_note(const char *text)
{
	log_line(LOG_NOTICE, text);
}

void service_alarm(const char *text)
{
	log_line(LOG_ERR, text);
}

static void release_bus(sd_bus **bus)
{
	if (*bus)
		libsystemd.bus_flush_close_unref(*bus);
}

/* Early in a boot the system bus may not be up; systemd's own socket is. */
static int connect_to_systemd(sd_bus **ret_bus)
{
	struct error ignored;
	int r = libsystemd_load(&ignored);

	if (r < 0)
		return r;
	r = libsystemd.bus_open_system(ret_bus);
	if (r >= 0)
		return r;
	r = libsystemd.bus_new(ret_bus);
	if (r >= 0)
		r = libsystemd.bus_set_address(*ret_bus, "unix:path=/run/systemd/private");
	if (r < 0)
		return r;
	return libsystemd.bus_start(*ret_bus);
}

/* An older libsystemd keeps its own limit of 25 s. */
static int limit_calls(sd_bus *bus)
{
	if (!libsystemd.bus_set_method_call_timeout)
		return 0;
	return libsystemd.bus_set_method_call_timeout(bus, BUS_TIMEOUT_US);
}

bool service_boot_is_over(void)
{
	AUTO(release_bus) sd_bus *bus = NULL;
	AUTO_FREE char *state = NULL;

	if (connect_to_systemd(&bus) < 0 || limit_calls(bus) < 0 ||
	    libsystemd.bus_get_property_string(bus, SYSTEMD_MANAGER, "SystemState", NULL, &state) <
		    0)
		return false;
	return !text_equal(state, "initializing") && !text_equal(state, "starting");
}

int service_reboot(struct error *err)
{
	AUTO(release_bus) sd_bus *bus = NULL;
	int r = libsystemd_load(err);

	if (r < 0)
		return error_wrap(err, r, "cannot ask systemd to reboot");
	r = connect_to_systemd(&bus);
	if (r >= 0)
		r = limit_calls(bus);
	if (r >= 0)
		r = libsystemd.bus_call_method(bus, SYSTEMD_MANAGER, "StartUnit", NULL, NULL, "ss",
					       "reboot.target", "replace-irreversibly");
	if (r < 0)
		return error_errno(err, r, "cannot ask systemd to reboot");
	return 0;
}
