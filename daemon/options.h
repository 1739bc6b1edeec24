/* SPDX-License-Identifier: MIT */
/* gpucd's command line, with the defaults filled in. */
#pragma once

#include "daemon/bus/bus.h"
#include "protocol/socket.h"

struct options {
	const char *socket;
	const char *sysroot;
	const char *config; /* NULL for the default, which need not exist */
	enum bus_kind bus;
	bool bus_required; /* it was named, so the daemon does not go on without it */
	bool serves_everyone;
	bool transient;
	bool exit_when_idle;
	int ready_fd;
	char user_socket[SOCKET_PATH_SIZE];
};

/* Exits after --help, --version or a mistake. */
void options_parse(struct options *options, int argc, char **argv);
