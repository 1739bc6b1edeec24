/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/probes/probe.h"
#include "daemon/probes/process.h"
#include "daemon/probes/sysfs.h"
#include "protocol/text.h"

#define FIELDS_FROM_NAME_TO_START_TIME 20

static int open_process(uint32_t pid)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/proc/%u", probe_sysroot(), pid);
	return sysfs_open_directory(AT_FDCWD, path);
}

static bool read_uid(int process, uint32_t *ret)
{
	char status[1024], ids[64], *effective, *end;
	struct stat folder;

	if (sysfs_read_text(process, "status", status, sizeof(status)) > 0 &&
	    text_find_line(status, "Uid:", ids, sizeof(ids))) {
		(void)strtoul(ids, &effective, 10);
		*ret = strtoul(effective, &end, 10);
		if (end != effective)
			return true;
	}
	if (fstat(process, &folder) < 0)
		return false;
	*ret = folder.st_uid;
	return true;
}

/* The unified hierarchy, else systemd's own on a machine that still has the first version. */
static void read_cgroup(int process, char ret[CGROUP_SIZE])
{
	static const char legacy_key[] = ":name=systemd:";
	char text[4096], path[CGROUP_SIZE] = "";

	if (sysfs_read_text(process, "cgroup", text, sizeof(text)) > 0 &&
	    !text_find_line(text, "0::", path, sizeof(path))) {
		const char *legacy = strstr(text, legacy_key);

		if (legacy)
			text_find_line(legacy, legacy_key, path, sizeof(path));
	}
	text_clean(ret, CGROUP_SIZE, path);
}

bool process_describe(uint32_t pid, struct usage_process *ret)
{
	autoclose int process = open_process(pid);
	char name[2 * PROCESS_NAME_SIZE];

	if (process < 0 || !read_uid(process, &ret->uid))
		return false;
	if (sysfs_read_text(process, "comm", name, sizeof(name)) < 0)
		name[0] = '\0';
	ret->pid = pid;
	text_clean(ret->name, sizeof(ret->name), name);
	read_cgroup(process, ret->cgroup);
	return true;
}

uint64_t process_start_time(uint32_t pid)
{
	autoclose int process = open_process(pid);
	char stat[1024];

	if (sysfs_read_text(process, "stat", stat, sizeof(stat)) < 0)
		return 0;

	/* The name may hold anything, so count from its end. */
	const char *field = strrchr(stat, ')');

	for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START_TIME; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}
