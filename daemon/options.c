/* SPDX-License-Identifier: MIT */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <pwd.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "daemon/options.h"
#include "daemon/settings.h"

#define EXIT_USAGE 2
#define SERVICE_ACCOUNT "gpucd"

static const char help[] =
	"Usage: gpucd [OPTION]...\n"
	"Shares the GPUs' counters among clients. Runs in the foreground.\n"
	"\n"
	"  --socket PATH     listen here, not at " SYSTEM_SOCKET_PATH " or, for an ordinary\n"
	"                    user, $XDG_RUNTIME_DIR/gpuc/socket\n"
	"  --bus BUS         system, session or none; by default the system bus for root\n"
	"                    and the gpucd account, else the session bus, if there is one\n"
	"  --sysroot DIR     read DIR/sys and DIR/proc in place of this machine's GPUs\n"
	"  --config FILE     read settings from FILE, not " SETTINGS_PATH "\n"
	"  --exit-when-idle  leave after 30 s without a client or a measured program\n"
	"  --transient       serve this user alone, and leave with the last client\n"
	"  --ready-fd N      write a byte to descriptor N once listening\n"
	"  --help, --version\n"
	"\n"
	"SIGHUP reads the settings again.\n";

static enum bus_kind parse_bus(const char *text)
{
	static const char *const names[] = {
		[BUS_NONE] = "none", [BUS_SYSTEM] = "system", [BUS_SESSION] = "session"
	};

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
		if (strcasecmp(text, names[i]) == 0)
			return (enum bus_kind)i;
	errx(EXIT_USAGE, "--bus must be system, session or none, not '%s'", text);
}

static const char *parse_sysroot(const char *text)
{
	struct stat status;

	if (stat(text, &status) < 0)
		err(EXIT_USAGE, "--sysroot %s", text);
	if (!S_ISDIR(status.st_mode))
		errx(EXIT_USAGE, "--sysroot %s: not a folder", text);
	return text;
}

static int parse_descriptor(const char *text)
{
	char *rest;
	long fd = strtol(text, &rest, 10);

	if (rest == text || *rest || fd < 0 || fd > INT_MAX ||
	    fcntl((int)fd, F_SETFD, FD_CLOEXEC) < 0)
		errx(EXIT_USAGE, "--ready-fd %s: not an open descriptor", text);
	return (int)fd;
}

static void take_option(struct options *options, int option)
{
	switch (option) {
	case 's':
		options->socket = optarg;
		break;
	case 'b':
		options->bus = parse_bus(optarg);
		options->bus_required = true;
		break;
	case 'r':
		options->sysroot = parse_sysroot(optarg);
		break;
	case 'c':
		options->config = optarg;
		break;
	case 'i':
		options->exit_when_idle = true;
		break;
	case 't':
		options->transient = true;
		break;
	case 'f':
		options->ready_fd = parse_descriptor(optarg);
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	case 'v':
		puts("gpucd " PACKAGE_VERSION);
		exit(EXIT_SUCCESS);
	default:
		exit(EXIT_USAGE);
	}
}

static bool runs_as_service(void)
{
	const struct passwd *account = geteuid() == 0 ? NULL : getpwnam(SERVICE_ACCOUNT);

	return geteuid() == 0 || (account && account->pw_uid == geteuid());
}

static void fill_in_defaults(struct options *options)
{
	options->serves_everyone = !options->transient && runs_as_service();
	if (!options->bus_required)
		options->bus = options->serves_everyone ? BUS_SYSTEM : BUS_SESSION;

	if (options->socket && !*options->socket)
		errx(EXIT_USAGE, "--socket needs a path");
	if (options->socket)
		return;
	if (!options->serves_everyone && socket_user_path(options->user_socket) < 0)
		errx(EXIT_FAILURE, "$XDG_RUNTIME_DIR is too long for a socket's path");
	options->socket = options->serves_everyone ? SYSTEM_SOCKET_PATH : options->user_socket;
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct option known[] = {
		{ "socket", required_argument, NULL, 's' },
		{ "bus", required_argument, NULL, 'b' },
		{ "sysroot", required_argument, NULL, 'r' },
		{ "config", required_argument, NULL, 'c' },
		{ "exit-when-idle", no_argument, NULL, 'i' },
		{ "transient", no_argument, NULL, 't' },
		{ "ready-fd", required_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{ 0 },
	};

	*options = (struct options){ .ready_fd = -1 };
	for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;)
		take_option(options, option);
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument '%s'; see gpucd --help", argv[optind]);
	fill_in_defaults(options);
}
