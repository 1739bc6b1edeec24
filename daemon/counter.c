/* SPDX-License-Identifier: MIT */
#include "daemon/counter.h"

#define FRAME_COUNTER(name_, description_, unit_, combine_, formula_)                              \
	{                                                                                          \
		.name = (name_), .description = (description_), .formula = (formula_),             \
		.source = "frames", .unit = (unit_), .scope = GPUC_SCOPE_FRAME,                    \
		.combine = (combine_)                                                              \
	}

const struct counter_info frame_counters[FRAME_COUNTER_COUNT] = {
	[FRAME_COUNT] = FRAME_COUNTER("frame.count", "Frames finished", GPUC_UNIT_GENERIC,
				      GPUC_COMBINE_SUM, ""),
	[FRAME_GPU_TIME] = FRAME_COUNTER("frame.gpu_time", "GPU time of a frame",
					 GPUC_UNIT_NANOSECONDS, GPUC_COMBINE_MEAN, ""),
	[FRAME_CPU_TIME] = FRAME_COUNTER("frame.cpu_time", "Time from one frame to the next",
					 GPUC_UNIT_NANOSECONDS, GPUC_COMBINE_MEAN, ""),
	[FRAME_RATE] = FRAME_COUNTER("frame.rate", "Frames a second", GPUC_UNIT_HERTZ,
				     GPUC_COMBINE_MEAN, "1000000000 / frame.cpu_time"),
};

/* Copies a struct, and after it the texts that its members at these offsets point to. */
static void *clone_with_texts(const void *original, size_t size, const size_t *offsets,
			      size_t count)
{
	size_t total = size;

	for (size_t i = 0; i < count; i++) {
		const char *text = *(const char *const *)((const char *)original + offsets[i]);

		total += (text ? strlen(text) : 0) + 1;
	}

	char *copy = malloc(total);

	if (!copy)
		return NULL;

	char *next = mempcpy(copy, original, size);

	for (size_t i = 0; i < count; i++) {
		const char **member = (const char **)(copy + offsets[i]);
		const char *text = *member ? *member : "";

		*member = next;
		next = stpcpy(next, text) + 1;
	}
	return copy;
}

struct counter_info *counter_info_clone(const struct counter_info *info)
{
	static const size_t texts[] = {
		offsetof(struct counter_info, name),    offsetof(struct counter_info, description),
		offsetof(struct counter_info, device),  offsetof(struct counter_info, source),
		offsetof(struct counter_info, formula),
	};

	return clone_with_texts(info, sizeof(*info), texts, ARRAY_LENGTH(texts));
}

struct device_info *device_info_clone(const struct device_info *info)
{
	static const size_t texts[] = {
		offsetof(struct device_info, id),       offsetof(struct device_info, name),
		offsetof(struct device_info, driver),   offsetof(struct device_info, source),
		offsetof(struct device_info, resolves),
	};

	return clone_with_texts(info, sizeof(*info), texts, ARRAY_LENGTH(texts));
}

struct block_info *block_info_clone(const struct block_info *info)
{
	static const size_t texts[] = {
		offsetof(struct block_info, name),
		offsetof(struct block_info, device),
	};

	return clone_with_texts(info, sizeof(*info), texts, ARRAY_LENGTH(texts));
}

struct value counter_evaluate(const struct counter *counter, const struct value *operands,
			      double seconds)
{
	enum gpuc_unit unit = counter->info->unit;
	struct value value = value_measured(0, unit);
	double numbers[FORMULA_OPERANDS_MAX];

	if (!counter->formula)
		return operands[0];

	for (uint32_t i = 0; i < counter->operand_count; i++) {
		numbers[i] = operands[i].number;
		value.status = MAX(value.status, operands[i].status);
		value.coverage = MIN(value.coverage, operands[i].coverage);
		value.flags |= operands[i].flags;
	}
	if (!value_has_number(&value))
		return value_missing(value.status, unit);

	/* A ratio of 0 to 0, such as the hit rate of an unused cache, was not measured. */
	value.number = formula_evaluate(counter->formula, numbers, seconds);
	if (!isfinite(value.number))
		return value_missing(GPUC_STATUS_NOT_SCHEDULED, unit);
	if (unit == GPUC_UNIT_PERCENTAGE)
		value.number = MIN(MAX(value.number, 0), 100);
	return value;
}
