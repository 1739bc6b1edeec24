/* SPDX-License-Identifier: MIT */
/* Each user's share of the daemon's time. */
#include "daemon/core.h"
#include "tests/suite.h"

#define ALICE 1001
#define BOB 1002
#define BURST_NS (10 * NS_PER_MS)
#define LONGEST_WORK_NS NS_PER_MS
#define CHORES 40

static uv_loop_t loop;
static struct core core = { .loop = &loop, .serves_everyone = true };

static struct user *admit(uid_t uid)
{
	struct user *user;
	const char *why;

	ck_assert_int_eq(user_admit(&core, uid, &user, &why), 0);
	return user;
}

static struct user *admit_first(uid_t uid)
{
	ck_assert_int_eq(uv_loop_init(&loop), 0);
	list_init(&core.users);
	core.settings = default_settings;
	return admit(uid);
}

/* Works whenever it may, for a made-up second. Returns the share of that time that it got. */
static double work_greedily(struct user *user, uint64_t *now)
{
	uint64_t start = *now, worked = 0;

	while (*now < start + NS_PER_S) {
		uint64_t work = 1 + random_below(LONGEST_WORK_NS);
		uint64_t resume = user_charge_time(user, *now, *now + work);

		worked += work;
		*now = MAX(*now + work, resume);
	}
	return (double)worked / (double)(*now - start);
}

START_TEST(a_user_gets_all_when_alone_and_else_half)
{
	struct user *alice = admit_first(ALICE);
	uint64_t now = NS_PER_S;

	ck_assert(work_greedily(alice, &now) == 1);
	admit(BOB);
	ck_assert_double_eq_tol(work_greedily(alice, &now), 0.5, 0.01);

	/* Resting saves up no more than a burst. */
	now += 60 * NS_PER_S;
	ck_assert_double_eq_tol(work_greedily(alice, &now), 0.5, 0.01);
}
END_TEST

START_TEST(a_greedy_user_delays_no_other)
{
	struct user *alice = admit_first(ALICE), *bob = admit(BOB);
	uint64_t now = NS_PER_S;

	work_greedily(alice, &now);
	ck_assert_uint_le(user_charge_time(bob, now, now + LONGEST_WORK_NS), now);
}
END_TEST

static unsigned chores_run;

static void run_chore(struct chore *chore)
{
	sleep_until(now_ns() + LONGEST_WORK_NS);
	if (++chores_run == CHORES)
		uv_stop(&loop);
}

/* A busy machine only makes them later still. */
START_TEST(chores_wait_for_their_share)
{
	struct user *alice = admit_first(ALICE);
	struct chore chores[CHORES];
	uint64_t start = now_ns();

	admit(BOB);
	for (size_t i = 0; i < CHORES; i++) {
		chores[i].run = run_chore;
		list_init(&chores[i].link);
		user_add_chore(alice, &chores[i]);
	}
	uv_run(&loop, UV_RUN_DEFAULT);
	ck_assert_uint_eq(chores_run, CHORES);
	ck_assert_uint_ge(now_ns() - start + BURST_NS, 2 * (CHORES - 1) * LONGEST_WORK_NS);
}
END_TEST

TEST_MAIN("shares", a_user_gets_all_when_alone_and_else_half, a_greedy_user_delays_no_other,
	  chores_wait_for_their_share)
