/* SPDX-License-Identifier: MIT */
#include "daemon/probes/nvidia/cupti-passes.h"
#include "daemon/probes/nvidia/cupti-library.h"

int metrics_find(const struct buffer *metrics, const char *metric)
{
	array_for_each(const char *, name, metrics) {
		if (streq(*name, metric))
			return name - array_items(const char *, metrics);
	}
	return -1;
}

static bool try_to_add(struct buffer *metrics, const char *chip, const char *metric)
{
	if (metrics_find(metrics, metric) >= 0)
		return true;
	*array_add(const char *, metrics) = metric;
	if (config_try(chip, buffer_data(metrics), array_count(const char *, metrics)) == 0)
		return true;
	metrics->end -= sizeof(metric);
	return false;
}

/* Puts a metric in the first pass with room for it. Returns that pass. */
static size_t place(struct passes *passes, const char *chip, const struct wanted *wanted)
{
	struct buffer *lists = buffer_data(&passes->lists);
	float *weights = buffer_data(&passes->weights);
	size_t count = array_count(float, &passes->weights);

	for (size_t i = 0; i < count; i++) {
		if (try_to_add(&lists[i], chip, wanted->metric)) {
			weights[i] = MAX(weights[i], wanted->weight);
			return i;
		}
	}

	struct buffer metrics = { 0 };

	*array_add(const char *, &metrics) = wanted->metric;
	*array_add(struct buffer, &passes->lists) = metrics;
	*array_add(float, &passes->weights) = wanted->weight;
	return count;
}

static void normalise(struct buffer *weights)
{
	float total = 0;

	array_for_each(float, weight, weights)
		total += *weight;
	array_for_each(float, weight, weights)
		*weight /= total;
}

void passes_pack(struct passes *passes, const char *chip, const struct wanted *wanted, size_t count)
{
	autofree size_t *homes = must(calloc(count + 1, sizeof(*homes)));

	passes_release(passes);
	for (size_t i = 0; i < count; i++) {
		if (wanted[i].metric)
			homes[i] = place(passes, chip, &wanted[i]);
	}
	normalise(&passes->weights);

	/* Only now, so that a metric's second turn never takes the room of another's first. */
	for (size_t pass = 1; pass < array_count(float, &passes->weights); pass++) {
		for (size_t i = 0; i < count; i++) {
			if (wanted[i].metric && homes[i] < pass)
				try_to_add(&array_items(struct buffer, &passes->lists)[pass], chip,
					   wanted[i].metric);
		}
	}
}

void passes_release(struct passes *passes)
{
	array_for_each(struct buffer, metrics, &passes->lists)
		buffer_release(metrics);
	buffer_release(&passes->lists);
	buffer_release(&passes->weights);
	rotation_reset(&passes->rotation);
}

const struct buffer *passes_pick(struct passes *passes, uint64_t turn)
{
	uint32_t count = array_count(float, &passes->weights);

	if (count == 0)
		return NULL;
	return array_items(struct buffer, &passes->lists) +
	       rotation_pick(&passes->rotation, turn, buffer_data(&passes->weights), count);
}
