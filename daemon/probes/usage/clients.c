/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "daemon/probes/process.h"
#include "daemon/probes/sysfs.h"
#include "daemon/probes/usage/clients.h"

/* These open a GPU for a session, or store its descriptors, and never draw. */
static bool is_keeper(const struct usage_process *process)
{
	static const char *const keepers[] = { "systemd", "systemd-logind", "elogind", "seatd" };

	for (size_t i = 0; i < ARRAY_LENGTH(keepers); i++) {
		if (streq(process->name, keepers[i]))
			return true;
	}
	return process->pid == 1;
}

/* Children inherit descriptors, so the oldest holder is the one that opened it. */
static bool has_better_claim(const struct usage_process *a, const struct usage_process *b)
{
	if (is_keeper(a) != is_keeper(b))
		return is_keeper(b);
	if (a->pid == b->pid)
		return false;

	uint64_t a_start = process_start_time(a->pid), b_start = process_start_time(b->pid);

	return a_start && b_start && a_start != b_start ? a_start < b_start : a->pid < b->pid;
}

static int compare_owners(const void *first, const void *second)
{
	const struct client *a = first, *b = second;

	return (a->owner.pid > b->owner.pid) - (a->owner.pid < b->owner.pid);
}

static void add_once(struct buffer *clients, const struct client *client)
{
	array_for_each(struct client, earlier, clients) {
		if (earlier->info.client != client->info.client)
			continue;
		if (has_better_claim(&client->owner, &earlier->owner))
			*earlier = *client;
		return;
	}
	if (array_count(struct client, clients) < CLIENTS_MAX)
		*array_add(struct client, clients) = *client;
}

static bool has_rocm_queues(uint32_t pid)
{
	char pattern[64];

	snprintf(pattern, sizeof(pattern), "sys/class/kfd/kfd/proc/%u/queues/*", pid);

	autoglob glob_t queues = sysfs_glob(probe_sysroot(), pattern);

	return queues.gl_pathc > 0;
}

void clients_read(const struct card *card, const struct buffer *descriptors, struct buffer *ret)
{
	struct client client = { 0 };

	array_clear(ret);
	array_for_each(struct descriptor, descriptor, descriptors) {
		if (!scan_read(card, *descriptor, &client.info))
			continue;
		client.read_ns = now_ns();
		client.uses_rocm = card->family == FAMILY_AMD && has_rocm_queues(descriptor->pid);
		if (client.owner.pid == descriptor->pid ||
		    process_describe(descriptor->pid, &client.owner))
			add_once(ret, &client);
	}
	array_sort(ret, sizeof(struct client), compare_owners);
}

void clients_list(const struct buffer *descriptors, struct buffer *ret)
{
	struct client client = { 0 };

	array_clear(ret);
	array_for_each(struct descriptor, descriptor, descriptors) {
		if (client.owner.pid != descriptor->pid &&
		    array_count(struct client, ret) < CLIENTS_MAX &&
		    process_describe(descriptor->pid, &client.owner) && !is_keeper(&client.owner))
			*array_add(struct client, ret) = client;
	}
}
