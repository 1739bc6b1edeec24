/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <grp.h>
#include <malloc.h>

#include "daemon/client.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/log.h"
#include "daemon/opening.h"
#include "daemon/plan.h"
#include "daemon/session.h"
#include "daemon/source.h"

#define SHORTEST_SUSPEND_NS NS_PER_S
#define TRIM_DELAY_NS (200 * NS_PER_MS)

static void settle(void *data)
{
	struct core *core = data;

	core->ready = core->ready || !sources_are_searching(core);
	list_for_each(struct client, client, &core->clients, link)
		client_continue(client);

	while (!list_is_empty(&core->stale_feeds))
		plan_update(container_of(core->stale_feeds.next, struct feed, stale_link));
	list_for_each_safe(struct device, device, &core->devices, link) {
		lease_update(device);
		device_free_if_unused(device);
	}
	sources_update(core);

	/* Last, since sessions wait on all of the above. What they change brings another round. */
	sessions_continue_opening(core);

	if (core->settled)
		core->settled(core->settled_data);
}

void core_changed(struct core *core)
{
	if (core->settle_timer)
		timer_set(core->settle_timer, TIMER_NOW);
}

static void trim(void *data)
{
	malloc_trim(0);
}

void core_trim_soon(struct core *core)
{
	timer_hasten(core->trim_timer, now_ns() + TRIM_DELAY_NS);
}

/* Being preempted between the two reads can only make the result smaller. */
static uint64_t time_suspended(void)
{
	uint64_t boot = clock_ns(CLOCK_BOOTTIME), awake = now_ns();

	return boot > awake ? boot - awake : 0;
}

void core_notice_suspend(struct core *core)
{
	uint64_t suspended = time_suspended();

	if (suspended < core->suspended_ns + SHORTEST_SUSPEND_NS)
		return;
	core->suspended_ns = suspended;
	sources_restart(core);
	list_for_each(struct session, session, &core->sessions, link)
		session_mark_gap(session);
}

void core_set_settings(struct core *core, const struct settings *settings)
{
	const struct group *group = core->serves_everyone ? getgrnam(settings->group) : NULL;

	if (core->serves_everyone && !group && !streq(settings->group, default_settings.group))
		log_warning("there is no group '%s', so it gives nobody access", settings->group);
	core->settings = *settings;
	core->access_group = group ? group->gr_gid : (gid_t)-1;
}

int core_new(uv_loop_t *loop, const struct settings *settings, const char *sysroot,
	     bool serves_everyone, struct core **ret)
{
	struct core *core = calloc(1, sizeof(*core));

	if (!core)
		return -ENOMEM;
	core->loop = loop;
	core->sysroot = sysroot;
	core->serves_everyone = serves_everyone;
	core->suspended_ns = time_suspended();
	core_set_settings(core, settings);

	list_init(&core->users);
	list_init(&core->clients);
	list_init(&core->sessions);
	list_init(&core->opening);
	list_init(&core->sources);
	list_init(&core->devices);
	list_init(&core->programs);
	list_init(&core->stale_feeds);

	core->settle_timer = timer_new(loop, settle, core);
	core->trim_timer = timer_new(loop, trim, core);
	if (!core->settle_timer || !core->trim_timer || sources_add(core) < 0) {
		core_free(core);
		return -ENOMEM;
	}
	core_changed(core);
	*ret = core;
	return 0;
}

void core_free(struct core *core)
{
	if (!core)
		return;
	timer_free(core->trim_timer);
	timer_free(core->settle_timer);
	core->settle_timer = NULL;
	sources_free(core);
	list_for_each_safe(struct device, device, &core->devices, link)
		device_free_if_unused(device);
	buffer_release(&core->scratch);
	free(core);
}

gid_t core_access_group(const struct core *core)
{
	return core->access_group;
}

void core_set_authority(struct core *core, struct authority *authority)
{
	core->authority = authority;
}
