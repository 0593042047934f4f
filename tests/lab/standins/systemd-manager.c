// SPDX-License-Identifier: GPL-2.0-or-later
/* systemd's name on the system bus. It knows no units, and logs those it is asked to start. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <systemd/sd-bus.h>
#include <unistd.h>

static int answer(sd_bus_message *call, void *log, sd_bus_error *error)
{
	const char *unit, *mode;

	if (!sd_bus_message_is_method_call(call, "org.freedesktop.systemd1.Manager", "StartUnit") ||
	    sd_bus_message_read(call, "ss", &unit, &mode) < 0)
		return sd_bus_error_set(error, "org.freedesktop.systemd1.NoSuchUnit",
					"No such unit");
	fprintf(log, "%s\n", unit);
	fflush(log);
	return sd_bus_reply_method_return(call, "o", "/org/freedesktop/systemd1/job/1");
}

static void must(int result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
}

int main(int argc, char **argv)
{
	sd_bus *bus;
	FILE *log;

	if (argc != 2)
		errx(2, "usage: systemd-manager LOG");
	log = fopen(argv[1], "a");
	if (!log)
		err(1, "%s", argv[1]);
	must(sd_bus_open_system(&bus), "connect");
	must(sd_bus_add_fallback(bus, NULL, "/org/freedesktop/systemd1", answer, log), "serve");
	must(sd_bus_request_name(bus, "org.freedesktop.systemd1", 0), "take the name");
	/* The caller waits for the end of our output. */
	puts("ready");
	fclose(stdout);
	for (;;) {
		int handled = sd_bus_process(bus, NULL);

		must(handled ?: sd_bus_wait(bus, UINT64_MAX), "read");
	}
}
