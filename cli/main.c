/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <locale.h>

#include "cli/command.h"
#include "cli/print.h"
#include "protocol/util.h"

/* In the order of --help. Each is declared in command.h. */
static const struct command *const commands[] = {
	&run_command,      &frames_command,
	&sample_command,   &devices_command,
	&counters_command, &processes_command,
#ifdef HAVE_NCURSES
	&top_command,
#endif
	&pause_command,    &report_command,
	&compare_command,  &export_command,
	&heatmap_command,
#ifdef HAVE_MICROHTTPD
	&metrics_command,
#endif
	&doctor_command,   NULL,
};

static void print_help(FILE *stream)
{
	fputs("Usage: gpuc COMMAND [OPTION...]\n\n"
	      "Reads GPU counters, and what each frame of a program cost.\n\n"
	      "Commands:\n",
	      stream);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(stream, "  %-10s  %s\n", (*command)->name, (*command)->summary);
	fputs("\nOptions:\n"
	      "  -h, --help     show this help; after a command, show its own\n"
	      "  -V, --version  show the version\n\n"
	      "Examples:\n"
	      "  gpuc run -o cube.jsonl -- vkcube --c 600\n"
	      "  gpuc report cube.jsonl\n",
	      stream);
}

static int dispatch(int argc, char **argv)
{
	const char *name = argv[0];

	if (streq(name, "help") && argc > 1)
		return dispatch(2, (char *[]){ argv[1], (char[]){ "--help" }, NULL });
	if (streq(name, "help") || streq(name, "--help") || streq(name, "-h")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (streq(name, "--version") || streq(name, "-V")) {
		puts("gpuc " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	}
	for (const struct command *const *command = commands; *command; command++)
		if (streq(name, (*command)->name))
			return command_run(*command, argc, argv);
	print_error("unknown command '%s'; see 'gpuc --help'", name);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	/* Text is UTF-8 and numbers have a point, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}

	int status = dispatch(argc - 1, argv + 1);

	/* A reader that has seen enough, like head, is no fault. */
	if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS && errno != EPIPE)
		return print_error("cannot write the output: %s", strerror(errno));
	return status;
}
