/* SPDX-License-Identifier: MIT */
#include "counters/tally.h"
#include "protocol/util.h"

/* A frame that missed a command buffer never reads as wholly covered, however short that was. */
#define PARTIAL_COVERAGE_MAX 0.999

struct sum {
	uint32_t counter;
	uint32_t samples;
	bool has_number;
	uint64_t time_ns;
	double weight; /* of a mean; 0 for a sum */
	struct value value;
};

static size_t sum_count(const struct tally *tally)
{
	return buffer_size(&tally->sums) / sizeof(struct sum);
}

static struct sum *find_sum(struct tally *tally, uint32_t counter, enum gpuc_unit unit)
{
	struct sum *sums = buffer_data(&tally->sums);

	for (size_t i = 0; i < sum_count(tally); i++)
		if (sums[i].counter == counter)
			return &sums[i];

	struct sum *sum = buffer_extend(&tally->sums, sizeof(*sum));

	if (sum)
		*sum = (struct sum){ .counter = counter, .value = value_measured(0, unit) };
	return sum;
}

void tally_add(struct tally *tally, uint32_t counter, enum gpuc_combine combine,
	       const struct value *value, uint64_t time_ns)
{
	struct sum *sum = find_sum(tally, counter, value->unit);

	if (!sum || !value_has_number(&sum->value))
		return;
	if (value->status == GPUC_STATUS_NOT_SCHEDULED) {
		sum->samples++;
		return;
	}
	if (!value_has_number(value)) {
		sum->value = *value;
		return;
	}
	if (combine == GPUC_COMBINE_SUM) {
		sum->value.number += value->number;
	} else {
		double weight = MAX(time_ns, 1);

		sum->weight += weight;
		sum->value.number += (value->number - sum->value.number) * (weight / sum->weight);
	}
	sum->value.flags |= value->flags;
	sum->time_ns += time_ns;
	sum->samples++;
	sum->has_number = true;
}

static struct value frame_value(const struct tally *tally, const struct sum *sum)
{
	struct value value = sum->value;

	if (value_has_number(&value) && !sum->has_number)
		return value_missing(GPUC_STATUS_NOT_SCHEDULED, value.unit);
	if (!value_has_number(&value) || sum->samples >= tally->buffers)
		return value;

	double coverage = sum->time_ns && tally->time_ns ? (double)sum->time_ns / tally->time_ns
							 : (double)sum->samples / tally->buffers;

	if (!sum->weight)
		value.number /= MIN(coverage, 1);
	value.coverage = MIN(coverage, PARTIAL_COVERAGE_MAX);
	value.status = GPUC_STATUS_ESTIMATED;
	return value;
}

void tally_read(const struct tally *tally, struct buffer *readings)
{
	const struct sum *sums = buffer_data(&tally->sums);
	size_t count = sum_count(tally);
	struct reading *out = count ? buffer_extend(readings, count * sizeof(*out)) : NULL;

	for (size_t i = 0; out && i < count; i++)
		out[i] = (struct reading){ .counter = sums[i].counter,
					   .value = frame_value(tally, &sums[i]) };
}

void tally_forget_samples(struct tally *tally)
{
	buffer_consume(&tally->sums, buffer_size(&tally->sums));
	tally->slice = 0;
}
