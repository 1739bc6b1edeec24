/* SPDX-License-Identifier: MIT */
/* What a peer makes the daemon hold or do is charged to its uid, so none can crowd out another. */
#pragma once

#include <sys/types.h>

#include "daemon/settings.h"
#include "protocol/list.h"

struct chore;
struct core;

struct user {
	struct core *core;
	struct list link;
	unsigned references;
	uid_t uid;
	uint32_t number; /* as the scheduler last knew it */
	uint64_t held[RESOURCE_COUNT];
	uint64_t rested_ns; /* when the time that it has used will have been paid off */
	struct list chores;
	struct timer *chore_timer;
};

/* Charges a connection to a uid. Returns 0, or a negative errno with the reason in *why. */
int user_admit(struct core *core, uid_t uid, struct user **ret, const char **why);
void user_dismiss(struct user *user);

struct user *user_ref(struct user *user);
void user_unref(struct user *user);

bool user_has_room(const struct user *user, enum resource resource, uint64_t amount);
/* Charges nothing and returns false past the limit. */
bool user_charge(struct user *user, enum resource resource, uint64_t amount);
void user_refund(struct user *user, enum resource resource, uint64_t amount);

/*
 * Charges the daemon's time. While others are connected, a user gets half of it at most. Returns
 * the moment before which the user should not be served, which is usually past.
 */
uint64_t user_charge_time(struct user *user, uint64_t begin_ns, uint64_t end_ns);

/* Has it run from the loop, and charged, as soon as that share allows. */
void user_add_chore(struct user *user, struct chore *chore);
