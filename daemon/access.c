/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/access.h"
#include "daemon/core.h"

bool access_serves(const struct core *core, uid_t uid)
{
	return core->serves_everyone || uid == geteuid() || uid == 0;
}

/* A user's own daemon can read nothing that the user could not. */
bool access_is_privileged(const struct core *core, const struct peer *peer)
{
	return peer->uid == 0 || peer->in_access_group || !core->serves_everyone;
}

bool access_is_foreign(const struct peer *peer, pid_t pid)
{
	struct stat status;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", pid);
	return stat(path, &status) == 0 && status.st_uid != peer->uid;
}

uint64_t access_public_period(const struct core *core)
{
	return core->settings.sensor_period_ms * NS_PER_MS;
}

int access_refuse(const struct core *core, const char *what, char text[TEXT_SIZE])
{
	snprintf(text, TEXT_SIZE,
		 "access denied: %s is for root, the %s group, or whoever polkit allows; "
		 "to join the group, run 'sudo usermod -aG %s $USER' and log in again",
		 what, core->settings.group, core->settings.group);
	return -EACCES;
}
