/* SPDX-License-Identifier: MIT */
/* Streaming counters, in the RGP file that PAL writes (sqtt_file_format.h). */
#include "tests/models/amd.h"

#define LINE_SIZE 32
#define CHUNK_ASIC_INFO 0
#define CHUNK_SPM 8

struct chunk {
	uint8_t type, index;
	uint16_t reserved, minor, major;
	int32_t size, padding;
};

struct head {
	struct {
		uint32_t magic, major, minor, flags;
		int32_t first_chunk, date[9];
	} file;
	/* A reader must step over chunks that it does not need. */
	struct chunk asic;
	uint32_t asic_info[7];
	struct spm {
		struct chunk chunk;
		uint32_t flags, preamble_size, timestamps, counters, record_size, interval;
	} spm;
};

struct record {
	uint32_t block, instance, event, offset, item_size;
};

/* The samples that are left in the ring. Each holds the interval that ends at its time. */
struct window {
	uint64_t start, interval;
	uint32_t count;
};

static uint32_t item_size(const VkGpaPerfCounterAMD *counter)
{
	return counter->blockType == BLOCK(SQ) ? 4 : 2;
}

static struct window find_window(uint64_t row_size, uint32_t interval, uint64_t ring_size)
{
	const struct bank *bank = &gpu->bank;

	if (bank->history_length == 0 || has_variant(VARIANT_NO_VMID))
		return (struct window){ 0 };

	uint64_t start = bank->history[0].cycle;
	uint64_t taken = (bank->history[bank->history_length - 1].cycle - start) / interval;
	uint64_t lines = (row_size + LINE_SIZE - 1) / LINE_SIZE;
	uint64_t room = MAX((MAX(ring_size / LINE_SIZE, 1) - 1) / lines, 1);
	uint64_t count = MIN(taken, room);

	return (struct window){ start + (taken - count) * interval, interval, count };
}

/* Counts grow evenly from one moment of the history to the next. `*at` only moves forward. */
static uint64_t total_at(uint64_t cycle, enum quantity quantity, const struct moment **at)
{
	const struct moment *last = &gpu->bank.history[gpu->bank.history_length - 1];

	while (*at < last && (*at)[1].cycle <= cycle)
		++*at;

	const struct moment *before = *at, *after = before + 1;

	if (before == last)
		return before->counts.of[quantity];
	return before->counts.of[quantity] +
	       (uint64_t)((long double)(after->counts.of[quantity] - before->counts.of[quantity]) *
			  (cycle - before->cycle) / (after->cycle - before->cycle));
}

static void write_values(char *to, const VkGpaPerfCounterAMD *counter, struct window window)
{
	enum quantity quantity = chip_event(counter->blockType, counter->eventID);
	const struct moment *at = gpu->bank.history;
	size_t size = item_size(counter);
	uint64_t before = 0;

	for (uint32_t i = 0; quantity != Q_COUNT && window.count > 0 && i <= window.count; i++) {
		uint64_t total = total_at(window.start + i * window.interval, quantity, &at);
		uint64_t share = chip_share(counter, quantity, total);
		uint32_t wide = MIN(share - before, UINT32_MAX);
		uint16_t narrow = MIN(wide, UINT16_MAX);

		if (i > 0)
			memcpy(to + (i - 1) * size, size == 4 ? (void *)&wide : &narrow, size);
		before = share;
	}
}

static void write_body(char *body, const struct selection *counters, struct window window)
{
	size_t records = window.count * sizeof(uint64_t);
	size_t offset = records + counters->count * sizeof(struct record);

	for (uint32_t i = 0; i < window.count; i++) {
		uint64_t time = (window.start + (i + 1) * window.interval) / CYCLES_PER_NS;

		memcpy(body + i * sizeof(time), &time, sizeof(time));
	}
	for (uint32_t i = 0; i < counters->count; i++) {
		const VkGpaPerfCounterAMD *counter = &counters->items[i];
		/* PAL measures the offset from the end of the preamble. */
		struct record record = { counter->blockType, counter->blockInstance,
					 counter->eventID, offset, item_size(counter) };

		memcpy(body + records + i * sizeof(record), &record, sizeof(record));
		write_values(body + offset, counter, window);
		offset += (size_t)window.count * record.item_size;
	}
}

struct blob gpa_trace(const struct selection *counters, uint32_t interval, uint64_t ring_size)
{
	size_t row_size = sizeof(uint64_t);

	for (uint32_t i = 0; i < counters->count; i++)
		row_size += item_size(&counters->items[i]);

	struct window window = find_window(row_size, MAX(interval, 1), ring_size);
	size_t body_size = window.count * row_size + counters->count * sizeof(struct record);
	struct head *head = allocate(1, sizeof(*head) + body_size);

	*head = (struct head){
		.file = { 0x50303042, 1, 6, .first_chunk = sizeof(head->file) },
		.asic = { CHUNK_ASIC_INFO, .size = sizeof(head->asic) + sizeof(head->asic_info) },
		.spm = { .chunk = { CHUNK_SPM, .major = 2, .size = sizeof(head->spm) + body_size },
			 .preamble_size = sizeof(head->spm),
			 .timestamps = window.count,
			 .counters = counters->count,
			 .record_size = sizeof(struct record),
			 .interval = interval },
	};
	write_body((char *)(head + 1), counters, window);
	return (struct blob){ head, sizeof(*head) + body_size };
}
