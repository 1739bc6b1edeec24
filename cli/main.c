/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "cli/base/command.h"
#include "cli/base/print.h"
#include "protocol/util.h"

#define SEPARATE(name, summary)                                                                    \
	&(const struct command)                                                                    \
	{                                                                                          \
		name, summary                                                                      \
	}

/* In the order of --help. */
static const struct command *const commands[] = {
	&run_command,
	&frames_command,
	&sample_command,
	&devices_command,
	&counters_command,
	&processes_command,
#ifdef HAVE_NCURSES
	SEPARATE("top", TOP_SUMMARY),
#endif
	&pause_command,
	&report_command,
	&compare_command,
	&export_command,
	SEPARATE("heatmap", HEATMAP_SUMMARY),
#ifdef HAVE_MICROHTTPD
	SEPARATE("metrics", METRICS_SUMMARY),
#endif
	&doctor_command,
	NULL,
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

static int execute_separate(const char *name, char **argv)
{
	const char *directory = getenv("GPUC_COMMAND_DIR");
	autofree char *path = text_printf(
		"%s/gpuc-%s", directory && *directory ? directory : PKGLIBEXECDIR, name);

	argv[0] = path;
	execv(path, argv);
	return print_error("cannot run %s: %s", path, strerror(errno));
}

static int dispatch(int argc, char **argv)
{
	const char *name = argv[0];

	if (streq(name, "help") && argc > 1)
		return dispatch(2, (char *[]){ argv[1], (char[]){ "--help" }, NULL });
	if (streq(name, "help") || streq(name, "--help") || streq(name, "-h")) {
		print_help(stdout);
		return finish_output(EXIT_SUCCESS);
	}
	if (streq(name, "--version") || streq(name, "-V")) {
		puts("gpuc " PACKAGE_VERSION);
		return finish_output(EXIT_SUCCESS);
	}
	for (const struct command *const *command = commands; *command; command++)
		if (streq(name, (*command)->name))
			return (*command)->run ? command_main(*command, argc, argv)
					       : execute_separate(name, argv);
	print_error("unknown command '%s'; see 'gpuc --help'", name);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return dispatch(argc - 1, argv + 1);
	print_help(stderr);
	return EXIT_USAGE;
}
