/* SPDX-License-Identifier: MIT */
/*
 * Any fixed step locks onto some period, as the golden ratio does onto Fibonacci numbers, and a
 * shuffle is slow to even out. So this keeps accounts of what each pass is owed in each phase of
 * each short period, and picks the pass that is owed most. The result has no period of its own, so
 * longer ones fare as under a shuffle.
 */
#include <math.h>

#include "counters/rotation.h"
#include "protocol/util.h"

#define PERIODS 64
#define PHASES (PERIODS * (PERIODS + 1) / 2)

/* No pass waits for much more than this many of its mean gaps. */
#define PATIENCE 2

/* Returns `count` if none is. */
static uint32_t find_overdue(const double *waits, const float *weights, uint32_t count)
{
	double latest = PATIENCE;
	uint32_t found = count;

	for (uint32_t pass = 0; pass < count; pass++) {
		double lateness = (waits[pass] + 2) * weights[pass]; /* if it missed this turn */

		if (lateness > latest) {
			latest = lateness;
			found = pass;
		}
	}
	return found;
}

static uint32_t find_most_owed(double *const phases[PERIODS], const float *weights, uint32_t count)
{
	double most = -INFINITY;
	uint32_t found = 0;

	for (uint32_t pass = 0; pass < count; pass++) {
		double owed = 0;

		for (uint32_t i = 0; i < PERIODS; i++)
			owed += phases[i][pass];
		if (owed > most && weights[pass] > 0) {
			most = owed;
			found = pass;
		}
	}
	return found;
}

static uint32_t take_turn(double *accounts, uint64_t turn, const float *weights, uint32_t count)
{
	double *waits = accounts + (size_t)PHASES * count, *phases[PERIODS], total = 0;

	for (uint32_t period = 1; period <= PERIODS; period++)
		phases[period - 1] = accounts + (period * (period - 1) / 2 + turn % period) * count;

	uint32_t picked = find_overdue(waits, weights, count);

	if (picked == count)
		picked = find_most_owed(phases, weights, count);
	for (uint32_t pass = 0; pass < count; pass++) {
		waits[pass] = pass == picked ? 0 : waits[pass] + 1;
		total += weights[pass];
	}
	for (uint32_t i = 0; i < PERIODS; i++) {
		for (uint32_t pass = 0; pass < count; pass++)
			phases[i][pass] += weights[pass];
		phases[i][picked] -= total;
	}
	return picked;
}

uint32_t rotation_pick(struct rotation *rotation, uint64_t turn, const float *weights,
		       uint32_t count)
{
	if (count == 1 || (rotation->accounts && turn == rotation->turn))
		return rotation->pass;
	if (!rotation->accounts)
		rotation->accounts = calloc((size_t)(PHASES + 1) * count, sizeof(double));
	rotation->turn = turn;
	rotation->pass = rotation->accounts ? take_turn(rotation->accounts, turn, weights, count)
					    : turn % count;
	return rotation->pass;
}

void rotation_reset(struct rotation *rotation)
{
	free(rotation->accounts);
	*rotation = (struct rotation){ 0 };
}
