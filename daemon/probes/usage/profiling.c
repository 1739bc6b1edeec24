/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "daemon/probes/sysfs.h"
#include "daemon/probes/usage/profiling.h"
#include "protocol/list.h"

#define PANFROST_ON 1
#define PANTHOR_CYCLES_AND_TIME 3

struct change {
	struct list link;
	const struct card *card;
	int64_t found, written;
};

static struct list changes = { &changes, &changes };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool write_switch(const struct card *card, int64_t value)
{
	autofree char *path = format_text("%s/profiling", card->device);
	autoclose int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);

	return fd >= 0 && dprintf(fd, "%" PRId64 "\n", value) > 0;
}

void profiling_start(const struct card *card)
{
	int64_t wanted = streq(card->driver, "panthor") ? PANTHOR_CYCLES_AND_TIME : PANFROST_ON;

	if (card->family != FAMILY_MALI)
		return;

	int64_t found = sysfs_read_number(card->device, "profiling");
	struct change *change = must(malloc(sizeof(*change)));

	*change = (struct change){ .card = card, .found = found, .written = wanted };
	pthread_mutex_lock(&lock);
	if (found >= 0 && found != wanted && write_switch(card, wanted))
		list_append(&changes, &change->link);
	else
		free(change);
	pthread_mutex_unlock(&lock);
}

/* If someone else has set it since, it is theirs. */
static void undo(const struct change *change)
{
	if (sysfs_read_number(change->card->device, "profiling") == change->written)
		write_switch(change->card, change->found);
}

void profiling_stop(const struct card *card)
{
	pthread_mutex_lock(&lock);
	list_for_each_safe(struct change, change, &changes, link) {
		if (change->card == card) {
			undo(change);
			list_remove(&change->link);
			free(change);
		}
	}
	pthread_mutex_unlock(&lock);
}

/* The lock stays taken, so that no lane turns a switch on again before the exit. */
void profiling_restore_all(void)
{
	pthread_mutex_lock(&lock);
	list_for_each(struct change, change, &changes, link)
		undo(change);
}
