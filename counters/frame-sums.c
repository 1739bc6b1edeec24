/* SPDX-License-Identifier: MIT */
#include "counters/frame-sums.h"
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

static size_t sum_count(const struct frame_sums *sums)
{
	return buffer_size(&sums->items) / sizeof(struct sum);
}

static struct sum *find_sum(struct frame_sums *sums, uint32_t counter, enum gpuc_unit unit)
{
	struct sum *items = buffer_data(&sums->items);

	for (size_t i = 0; i < sum_count(sums); i++)
		if (items[i].counter == counter)
			return &items[i];

	struct sum *sum = buffer_extend(&sums->items, sizeof(*sum));

	if (sum)
		*sum = (struct sum){ .counter = counter, .value = value_measured(0, unit) };
	return sum;
}

void frame_sums_add(struct frame_sums *sums, uint32_t counter, enum gpuc_combine combine,
		    const struct value *value, uint64_t time_ns)
{
	struct sum *sum = find_sum(sums, counter, value->unit);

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

static struct value frame_value(const struct frame_sums *sums, const struct sum *sum)
{
	struct value value = sum->value;

	if (value_has_number(&value) && !sum->has_number)
		return value_missing(GPUC_STATUS_NOT_SCHEDULED, value.unit);
	if (!value_has_number(&value) || sum->samples >= sums->buffers)
		return value;

	double coverage = sum->time_ns && sums->time_ns ? (double)sum->time_ns / sums->time_ns
							: (double)sum->samples / sums->buffers;

	if (!sum->weight)
		value.number /= MIN(coverage, 1);
	value.coverage = MIN(coverage, PARTIAL_COVERAGE_MAX);
	value.status = GPUC_STATUS_ESTIMATED;
	return value;
}

void frame_sums_read(const struct frame_sums *sums, struct buffer *readings)
{
	const struct sum *items = buffer_data(&sums->items);
	size_t count = sum_count(sums);
	struct reading *out = count ? buffer_extend(readings, count * sizeof(*out)) : NULL;

	for (size_t i = 0; out && i < count; i++)
		out[i] = (struct reading){ .counter = items[i].counter,
					   .value = frame_value(sums, &items[i]) };
}

void frame_sums_forget_samples(struct frame_sums *sums)
{
	buffer_consume(&sums->items, buffer_size(&sums->items));
	sums->slice = 0;
}
