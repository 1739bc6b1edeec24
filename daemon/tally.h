/* SPDX-License-Identifier: MIT */
/* Combines the values of parts, be they frames or spans of time, into one for the whole. Pure. */
#pragma once

#include "protocol/value.h"

/* Zero is empty. */
struct tally {
	double total;
	double measured; /* the weight of the parts that had a number */
	double covered;  /* the same, less what those parts had themselves estimated */
	bool estimated;
	uint8_t flags;
	uint8_t reason; /* the gravest status among the parts without a number */
};

/* `weight` is the size of the part. Of a sum, only `share` of the number belongs to this whole. */
void tally_add(struct tally *tally, enum gpuc_combine combine, const struct value *value,
	       double weight, double share);

/* If the parts with numbers weigh less than `whole`, the result is an estimate. */
struct value tally_result(const struct tally *tally, enum gpuc_combine combine, enum gpuc_unit unit,
			  double whole);
