// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "agent/cli/console.h"
#include "agent/commands/commands.h"

static void print_overview(FILE *stream)
{
	fprintf(stream, "Usage: railhead COMMAND [OPTION]...\n"
			"Makes a GPU server's RDMA fabric ready, or says why it is not.\n\n");
	for_each_command(command)
		fprintf(stream, "  %-13s %s\n", (*command)->name, (*command)->summary);
	fprintf(stream, "\n`railhead COMMAND --help` lists its options; `railhead --version` "
			"prints the version.\n"
			"Exit status: 0 ready or degraded, 1 not ready, 2 could not run, 3 reboot "
			"required.\n");
}

static int run_command(const struct command *command, int argc, char **argv, struct error *err)
{
	struct options options;
	int r = options_parse(command, argc, argv, &options, err);

	if (r < 0)
		return r;
	if (!has_option(&options, HELP))
		return command->run(&options, err);
	options_print_help(command);
	return EXIT_READY;
}

static int dispatch(int argc, char **argv, struct error *err)
{
	struct spelling spelling = { .typed = argv[0] };
	struct str hint;

	if (text_equal(argv[0], "help") && argc > 1)
		return dispatch(2, (char *[]){ argv[1], "--help", NULL }, err);
	if (text_equal(argv[0], "--help") || text_equal(argv[0], "-h") ||
	    text_equal(argv[0], "help")) {
		print_overview(stdout);
		return EXIT_READY;
	}
	if (text_equal(argv[0], "--version") || text_equal(argv[0], "-V")) {
		puts("railhead " VERSION);
		return EXIT_READY;
	}
	for_each_command(command) {
		if (text_equal((*command)->name, argv[0]))
			return run_command(*command, argc, argv, err);
		spelling_offer(&spelling, (*command)->name);
	}
	if (argv[0][0] == '-')
		return error_set(err, -EINVAL,
				 "a command must come before %s; see `railhead --help`", argv[0]);
	hint = spelling_hint(&spelling);
	return error_set(err, -EINVAL, "unknown command \"%s\"%s", argv[0],
			 hint.s[0] ? hint.s : "; see `railhead --help`");
}

/* Whatever the caller left behind, workers must be waited for and reports be readable. */
static void settle_inheritance(void)
{
	/* With a standard descriptor closed, the next file opened would take its place. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			break;
	signal(SIGCHLD, SIG_DFL);
	/* A reader that goes away must not stop an apply half way. */
	signal(SIGPIPE, SIG_IGN);
	umask(022);
}

int main(int argc, char **argv)
{
	struct error err;
	int status;

	settle_inheritance();
	/* Slurm passes no arguments, so the hooks are links to this program under their names. */
	if (argc > 0 && text_after(basename(argv[0]), "slurm-")) {
		argv[0] = basename(argv[0]);
		status = dispatch(argc, argv, &err);
	} else if (argc < 2) {
		print_overview(stderr);
		return EXIT_COULD_NOT_RUN;
	} else {
		status = dispatch(argc - 1, argv + 1, &err);
	}
	if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
		status = error_errno(&err, -errno, "cannot write the output");
	if (status >= 0)
		return status;
	console_complain("%s", err.message);
	return EXIT_COULD_NOT_RUN;
}
