/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "counters/amd/trace.h"
#include "protocol/util.h"

#define FILE_MAGIC 0x50303042
#define SPM_CHUNK 8
#define SPM_MAJOR_VERSION 2

struct file_header {
	uint32_t magic, major, minor, flags;
	uint32_t first_chunk;
};

struct chunk_header {
	uint8_t type, index;
	uint16_t reserved, minor, major;
	uint32_t size; /* with this header */
	uint32_t padding;
};

/* Then come the timestamps, the records, and an array of values for each record. */
struct preamble {
	struct chunk_header header;
	uint32_t flags, size, row_count, record_count, record_size, interval;
};

struct record {
	uint32_t block, instance, event;
	uint32_t offset; /* from the end of the preamble, though the format's header says otherwise
			  */
	uint32_t value_size;
};

/* Nothing in the file is aligned. */
static bool copy_from(void *ret, size_t count, const uint8_t *file, size_t size, size_t offset)
{
	if (offset > size || count > size - offset)
		return false;
	memcpy(ret, file + offset, count);
	return true;
}

static const uint8_t *find_spm_chunk(const uint8_t *file, size_t size, struct preamble *ret)
{
	struct file_header header;
	struct chunk_header chunk;

	if (!copy_from(&header, sizeof(header), file, size, 0) || header.magic != FILE_MAGIC)
		return NULL;
	for (size_t at = header.first_chunk; copy_from(&chunk, sizeof(chunk), file, size, at);
	     at += chunk.size) {
		if (chunk.size < sizeof(chunk) || chunk.size > size - at)
			return NULL;
		if (chunk.type == SPM_CHUNK)
			return copy_from(ret, sizeof(*ret), file + at, chunk.size, 0) ? file + at
										      : NULL;
	}
	return NULL;
}

static struct record get_record(const struct amd_trace *trace, uint32_t entry)
{
	struct record record;

	memcpy(&record, trace->records + (size_t)entry * trace->record_size, sizeof(record));
	return record;
}

static bool record_is_sound(struct record record, const VkGpaPerfCounterAMD *entry, uint64_t rows,
			    uint64_t body_size)
{
	return record.block == (uint32_t)entry->blockType &&
	       record.instance == entry->blockInstance && record.event == entry->eventID &&
	       (record.value_size == 2 || record.value_size == 4) &&
	       record.offset + rows * record.value_size <= body_size;
}

int amd_trace_open(struct amd_trace *ret, const void *file, size_t size,
		   const VkGpaPerfCounterAMD *entries, uint32_t entry_count)
{
	struct preamble preamble;
	const uint8_t *chunk = find_spm_chunk(file, size, &preamble);

	if (!chunk || preamble.header.major != SPM_MAJOR_VERSION ||
	    preamble.size < sizeof(preamble) || preamble.size > preamble.header.size ||
	    preamble.record_size < sizeof(struct record) || preamble.record_count != entry_count)
		return -EBADMSG;

	uint64_t body_size = preamble.header.size - preamble.size;
	uint64_t times_size = (uint64_t)preamble.row_count * sizeof(uint64_t);

	if (times_size > body_size ||
	    (uint64_t)entry_count * preamble.record_size > body_size - times_size)
		return -EBADMSG;
	*ret = (struct amd_trace){ .row_count = preamble.row_count,
				   .entry_count = entry_count,
				   .body = chunk + preamble.size,
				   .records = chunk + preamble.size + times_size,
				   .record_size = preamble.record_size };
	for (uint32_t i = 0; i < entry_count; i++)
		if (!record_is_sound(get_record(ret, i), &entries[i], ret->row_count, body_size))
			return -EBADMSG;
	for (uint32_t row = 1; row < ret->row_count; row++)
		if (amd_trace_ticks(ret, row) < amd_trace_ticks(ret, row - 1))
			return -EBADMSG;
	if (ret->row_count < 2 ||
	    amd_trace_ticks(ret, 0) == amd_trace_ticks(ret, ret->row_count - 1))
		return -ENODATA;
	return 0;
}

uint64_t amd_trace_ticks(const struct amd_trace *trace, uint32_t row)
{
	uint64_t ticks;

	memcpy(&ticks, trace->body + (size_t)row * sizeof(ticks), sizeof(ticks));
	return ticks;
}

static uint64_t add_wide(const uint8_t *values, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t value;

		memcpy(&value, values + i * sizeof(value), sizeof(value));
		if (value == UINT32_MAX)
			return AMD_NO_COUNT;
		sum += value;
	}
	return sum;
}

/* Inlined with a constant count, this becomes vector code. A value at its ceiling sets bit 16. */
static inline uint32_t add_few(const uint8_t *values, size_t count, uint32_t *carries)
{
	uint32_t sum = 0, carried = 0;

	for (size_t i = 0; i < count; i++) {
		uint16_t value;

		memcpy(&value, values + i * sizeof(value), sizeof(value));
		sum += value;
		carried |= value + 1;
	}
	*carries |= carried;
	return sum;
}

static uint64_t add_narrow(const uint8_t *values, size_t count)
{
	uint64_t sum = 0;
	uint32_t carries = 0;

	for (; count >= 64; count -= 64, values += 64 * sizeof(uint16_t))
		sum += add_few(values, 64, &carries);
	for (; count >= 8; count -= 8, values += 8 * sizeof(uint16_t))
		sum += add_few(values, 8, &carries);
	sum += add_few(values, count, &carries);
	return carries > UINT16_MAX ? AMD_NO_COUNT : sum;
}

bool amd_trace_count(const struct amd_trace *trace, uint32_t first, uint32_t end, uint64_t *counts)
{
	bool whole = true;

	for (uint32_t i = 0; i < trace->entry_count; i++) {
		struct record record = get_record(trace, i);
		const uint8_t *values =
			trace->body + record.offset + (size_t)first * record.value_size;

		counts[i] = record.value_size == sizeof(uint16_t) ? add_narrow(values, end - first)
								  : add_wide(values, end - first);
		whole &= counts[i] != AMD_NO_COUNT;
	}
	return whole;
}
