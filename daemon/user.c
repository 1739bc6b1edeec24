/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/access.h"
#include "daemon/core.h"
#include "daemon/user.h"

#define BURST_NS (10 * NS_PER_MS)

static void run_chores(void *data)
{
	struct user *user = user_ref(data); /* a chore may end its last connection */
	uint64_t begin = now_ns(), end = begin, resume;

	while ((resume = user_charge_time(user, begin, end)) <= end &&
	       !list_is_empty(&user->chores)) {
		struct chore *chore = container_of(user->chores.next, struct chore, link);

		list_remove(&chore->link);
		chore->run(chore);
		begin = end;
		end = now_ns();
	}
	if (!list_is_empty(&user->chores))
		timer_set(user->chore_timer, resume);
	user_unref(user);
}

static struct user *user_get(struct core *core, uid_t uid)
{
	list_for_each(struct user, user, &core->users, link)
		if (user->uid == uid)
			return user_ref(user);

	struct user *user = calloc(1, sizeof(*user));

	if (!user || !(user->chore_timer = timer_new(core->loop, run_chores, user))) {
		free(user);
		return NULL;
	}
	user->core = core;
	user->uid = uid;
	list_init(&user->chores);
	list_append(&core->users, &user->link);
	return user_ref(user);
}

int user_admit(struct core *core, uid_t uid, struct user **ret, const char **why)
{
	if (!access_serves(core, uid)) {
		*why = "access denied: this daemon is another user's own, and serves nobody else";
		return -EACCES;
	}

	struct user *user = user_get(core, uid);

	if (!user || !user_charge(user, RESOURCE_CONNECTIONS, 1)) {
		*why = user ? "this user has as many connections as the limit allows"
			    : "the daemon is out of memory";

		int r = user ? -EDQUOT : -ENOMEM;

		user_unref(user);
		return r;
	}
	*ret = user;
	return 0;
}

void user_dismiss(struct user *user)
{
	user_refund(user, RESOURCE_CONNECTIONS, 1);
	core_trim_soon(user->core);
	user_unref(user);
}

struct user *user_ref(struct user *user)
{
	user->references++;
	return user;
}

void user_unref(struct user *user)
{
	if (!user || --user->references > 0)
		return;
	list_remove(&user->link);
	timer_free(user->chore_timer);
	free(user);
}

bool user_has_room(const struct user *user, enum resource resource, uint64_t amount)
{
	return user->held[resource] + amount <= user->core->settings.limits[resource];
}

bool user_charge(struct user *user, enum resource resource, uint64_t amount)
{
	if (!user_has_room(user, resource, amount))
		return false;
	user->held[resource] += amount;
	return true;
}

void user_refund(struct user *user, enum resource resource, uint64_t amount)
{
	user->held[resource] -= amount;
}

uint64_t user_charge_time(struct user *user, uint64_t begin_ns, uint64_t end_ns)
{
	bool alone = user->link.next == user->link.previous;

	if (alone)
		return 0;
	user->rested_ns = MAX(user->rested_ns, begin_ns) + 2 * (end_ns - begin_ns);
	return user->rested_ns > BURST_NS ? user->rested_ns - BURST_NS : 0;
}

void user_add_chore(struct user *user, struct chore *chore)
{
	if (!list_is_empty(&chore->link))
		return;
	list_append(&user->chores, &chore->link);
	timer_hasten(user->chore_timer, TIMER_NOW);
}
