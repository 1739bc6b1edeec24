/* SPDX-License-Identifier: MIT */
#include "daemon/tally.h"
#include "protocol/util.h"

#define COMPLETE 0.999999 /* allows for rounding in the weights */

void tally_add(struct tally *tally, enum gpuc_combine combine, const struct value *value,
	       double weight, double share)
{
	if (combine == GPUC_COMBINE_LAST) {
		*tally = (struct tally){ 0 };
		weight = 1;
	}
	if (!value_has_number(value)) {
		tally->reason = MAX(tally->reason, value->status);
		return;
	}
	tally->measured += weight;
	tally->covered += weight * value->coverage;
	tally->estimated |= value->status == GPUC_STATUS_ESTIMATED;
	tally->flags |= value->flags;

	/* A running mean, unlike a sum that is divided later, leaves a constant exact. */
	if (combine == GPUC_COMBINE_SUM)
		tally->total += value->number * share;
	else if (tally->measured > 0)
		tally->total += (value->number - tally->total) * (weight / tally->measured);
}

struct value tally_result(const struct tally *tally, enum gpuc_combine combine, enum gpuc_unit unit,
			  double whole)
{
	if (!(tally->measured > 0))
		return value_missing(MAX(tally->reason, GPUC_STATUS_NOT_SCHEDULED), unit);

	struct value value = value_measured(tally->total, unit);
	bool partial = combine != GPUC_COMBINE_LAST && tally->measured < whole * COMPLETE;

	if (partial && combine == GPUC_COMBINE_SUM)
		value.number *= whole / tally->measured;
	if (!isfinite(value.number))
		return value_missing(GPUC_STATUS_FAILED, unit);
	if (partial || tally->estimated)
		value.status = GPUC_STATUS_ESTIMATED;
	value.coverage = (float)(tally->covered / (partial ? whole : tally->measured));
	value.flags = tally->flags;
	return value;
}
