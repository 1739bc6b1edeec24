/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "daemon/probes/usage/ledger.h"

#define CATCH_UP_NS (5 * NS_PER_S) /* a count that stays behind for longer has been reset */

/* With more, the driver's raw figures are left out, so that the table fits in a message. */
#define DETAILED_CLIENTS_MAX 512

/* Rings of one engine run side by side, and some drivers count a job only once it ends. */
#define POSSIBLE_RINGS 64
#define LONGEST_JOB_NS (10 * NS_PER_S)

/* One engine of one client. The engine "" only says that the client was there. */
struct engine_total {
	uint64_t client;
	char engine[FDINFO_NAME_SIZE];
	bool is_known;
	uint64_t busy, clock; /* both in nanoseconds, or both in cycles */
	uint64_t behind_since_ns;
};

static const struct detail {
	const char *name;
	enum gpuc_unit unit;
	bool is_device_wide;
} engine_details[ENGINE_KEY_COUNT] = {
	[ENGINE_TIME] = { "time", GPUC_UNIT_NANOSECONDS, false },
	[ENGINE_CYCLES] = { "cycles", GPUC_UNIT_CYCLES, false },
	[ENGINE_TOTAL_CYCLES] = { "total_cycles", GPUC_UNIT_CYCLES, true },
	[ENGINE_CAPACITY] = { "capacity", GPUC_UNIT_GENERIC, true },
	[ENGINE_MAX_CLOCK] = { "clock_limit", GPUC_UNIT_HERTZ, true },
	[ENGINE_CLOCK] = { "clock", GPUC_UNIT_HERTZ, true },
}, region_details[REGION_KEY_COUNT] = {
	[REGION_TOTAL] = { "total", GPUC_UNIT_BYTES, false },
	[REGION_SHARED] = { "shared", GPUC_UNIT_BYTES, false },
	[REGION_ACTIVE] = { "active", GPUC_UNIT_BYTES, false },
	[REGION_RESIDENT] = { "resident", GPUC_UNIT_BYTES, false },
	[REGION_PURGEABLE] = { "purgeable", GPUC_UNIT_BYTES, false },
};

/* The values of the process being added up. */
struct row {
	struct ledger *ledger;
	size_t first;
	bool is_brief;
};

static struct usage_value *row_begin(const struct row *row)
{
	return (struct usage_value *)row->ledger->values.data + row->first;
}

static struct usage_value *row_end(const struct row *row)
{
	return row_begin(row) +
	       (array_count(struct usage_value, &row->ledger->values) - row->first);
}

static void row_append(struct row *row, const char *name, struct value value)
{
	struct usage_value *added = array_add(struct usage_value, &row->ledger->values);

	*added = (struct usage_value){
		.process = array_count(struct usage_process, &row->ledger->processes) - 1,
		.value = value,
	};
	snprintf(added->name, sizeof(added->name), "%s", name);
}

static void row_add(struct row *row, const char *name, struct value value)
{
	for (struct usage_value *earlier = row_begin(row); earlier < row_end(row); earlier++) {
		if (streq(earlier->name, name))
			return value_add_use(&earlier->value, &value);
	}
	row_append(row, name, value);
}

static void row_add_part(struct row *row, const char *kind, const char *part, const char *detail,
			 struct value value)
{
	char name[USAGE_NAME_SIZE];

	snprintf(name, sizeof(name), "%s.%s.%s", kind, part, detail);
	row_add(row, name, value);
}

/* Every row starts with these two, and the rest is added to them. */
enum {
	BUSY,
	RESIDENT
};

static struct row row_start(struct ledger *ledger, const struct usage_process *process,
			    enum gpuc_status status)
{
	struct row row = { .ledger = ledger,
			   .first = array_count(struct usage_value, &ledger->values) };

	*array_add(struct usage_process, &ledger->processes) = *process;
	row_append(&row, "gpu.busy", value_missing(status, GPUC_UNIT_PERCENTAGE));
	row_append(&row, "memory.resident", value_missing(status, GPUC_UNIT_BYTES));
	return row;
}

static struct value value_of(const struct fdinfo_part *part, unsigned key,
			     const struct detail *detail)
{
	struct value value = fdinfo_has(part, key)
				     ? value_measured((double)part->numbers[key], detail->unit)
				     : value_missing(GPUC_STATUS_FAILED, detail->unit);

	value.flags = detail->is_device_wide ? GPUC_VALUE_DEVICE_WIDE : 0;
	return value;
}

static bool mentions(const struct fdinfo_part *part, unsigned key)
{
	return (part->present | part->garbled) & 1U << key;
}

static void add_details(struct row *row, const char *kind, const struct fdinfo_part *part,
			const struct detail *details, unsigned count)
{
	for (unsigned key = 0; key < count && !row->is_brief; key++) {
		if (mentions(part, key))
			row_add_part(row, kind, part->name, details[key].name,
				     value_of(part, key, &details[key]));
	}
}

static int compare_totals(const void *first, const void *second)
{
	const struct engine_total *a = first, *b = second;

	if (a->client != b->client)
		return a->client < b->client ? -1 : 1;
	return strcmp(a->engine, b->engine);
}

static const struct engine_total *find_total(const struct ledger *ledger,
					     const struct engine_total *key)
{
	const void *totals = buffer_data(&ledger->totals);

	return totals ? bsearch(key, totals, array_count(struct engine_total, &ledger->totals),
				sizeof(*key), compare_totals)
		      : NULL;
}

/* amdgpu leaves out an engine until it has been used. */
static bool omits_zeros(const struct client *client)
{
	return streq(client->info.driver, "amdgpu");
}

static struct engine_total read_total(const struct client *client, const struct fdinfo_part *engine)
{
	struct engine_total total = { .client = client->info.client };

	memcpy(total.engine, engine->name, sizeof(total.engine));
	if (mentions(engine, ENGINE_TIME)) {
		total.is_known = fdinfo_has(engine, ENGINE_TIME);
		total.busy = engine->numbers[ENGINE_TIME];
		total.clock = client->read_ns;
	} else {
		total.is_known = fdinfo_has(engine, ENGINE_CYCLES) &&
				 fdinfo_has(engine, ENGINE_TOTAL_CYCLES);
		total.busy = engine->numbers[ENGINE_CYCLES];
		total.clock = engine->numbers[ENGINE_TOTAL_CYCLES];
	}
	return total;
}

/* A count may step back for a while. The higher one is held, or catching up would count twice. */
static void hold_higher(struct engine_total *total, const struct engine_total *before, uint64_t now)
{
	uint64_t since = before->behind_since_ns ? before->behind_since_ns : now;

	if (now - since < CATCH_UP_NS) {
		total->busy = before->busy;
		total->behind_since_ns = since;
	}
}

static struct value share_since(const struct engine_total *before, struct engine_total *total,
				const struct client *client, const struct fdinfo_part *engine)
{
	struct value failed = value_missing(GPUC_STATUS_FAILED, GPUC_UNIT_PERCENTAGE);
	uint64_t capacity =
		mentions(engine, ENGINE_CAPACITY) ? engine->numbers[ENGINE_CAPACITY] : 1;

	if (!total->is_known || capacity == 0)
		return failed;
	if (!before || !before->is_known)
		return value_missing(GPUC_STATUS_NOT_SCHEDULED, GPUC_UNIT_PERCENTAGE);
	if (total->busy < before->busy) {
		hold_higher(total, before, client->read_ns);
		return failed;
	}
	if (total->clock <= before->clock)
		return failed;

	double gain = (double)(total->busy - before->busy);
	double whole = (double)(total->clock - before->clock) * (double)capacity;

	if (gain > POSSIBLE_RINGS * whole + LONGEST_JOB_NS)
		return failed;
	return value_measured(MIN(100 * gain / whole, 100), GPUC_UNIT_PERCENTAGE);
}

static void add_engine(struct row *row, const struct client *client,
		       const struct fdinfo_part *engine, const struct engine_total *presence)
{
	struct engine_total total = read_total(client, engine);
	const struct engine_total *before = find_total(row->ledger, &total);

	if (!before && omits_zeros(client))
		before = presence;
	if (mentions(engine, ENGINE_TIME) || mentions(engine, ENGINE_TOTAL_CYCLES)) {
		row_add_part(row, "engine", engine->name, "busy",
			     share_since(before, &total, client, engine));
		*array_add(struct engine_total, &row->ledger->next_totals) = total;
	}
	add_details(row, "engine", engine, engine_details, ENGINE_KEY_COUNT);
}

static bool is_on_card(const struct fdinfo_part *region)
{
	return has_prefix(region->name, "vram") || has_prefix(region->name, "local");
}

/* The GPU's own memory if it has any, as in memory.used. Otherwise all that the client holds. */
static struct value resident_memory(const struct fdinfo *info)
{
	struct value sum = value_missing(GPUC_STATUS_UNSUPPORTED, GPUC_UNIT_BYTES);
	bool has_own = false;

	for (unsigned i = 0; i < info->region_count; i++)
		has_own |= is_on_card(&info->regions[i]);
	for (const struct fdinfo_part *region = info->regions;
	     region < info->regions + info->region_count; region++) {
		/* V3D gives only the total, and does not swap. */
		unsigned key = mentions(region, REGION_RESIDENT) ? REGION_RESIDENT : REGION_TOTAL;
		struct value part = value_of(region, key, &region_details[key]);

		if (key == REGION_TOTAL && value_has_number(&part))
			part.status = GPUC_STATUS_ESTIMATED;
		if (is_on_card(region) == has_own)
			value_add_use(&sum, &part);
	}
	return sum;
}

static void add_client(struct row *row, const struct client *client)
{
	const struct fdinfo *info = &client->info;
	struct engine_total presence = { .client = info->client,
					 .is_known = true,
					 .clock = client->read_ns };
	const struct engine_total *before = find_total(row->ledger, &presence);

	*array_add(struct engine_total, &row->ledger->next_totals) = presence;
	row_add(row, "memory.resident", resident_memory(info));
	if (info->engine_count == 0 && omits_zeros(client))
		row_begin(row)[BUSY].value = value_measured(0, GPUC_UNIT_PERCENTAGE);
	if (client->uses_rocm)
		row_add(row, "engine.rocm.busy",
			value_missing(GPUC_STATUS_UNSUPPORTED, GPUC_UNIT_PERCENTAGE));
	for (unsigned i = 0; i < info->engine_count; i++)
		add_engine(row, client, &info->engines[i], before);
	for (unsigned i = 0; i < info->region_count; i++)
		add_details(row, "memory", &info->regions[i], region_details, REGION_KEY_COUNT);
}

/* An engine without a number might be the busiest. */
static void find_busiest(struct row *row)
{
	struct value *busiest = &row_begin(row)[BUSY].value;
	enum gpuc_status worst = GPUC_STATUS_OK;

	for (struct usage_value *engine = row_begin(row) + RESIDENT; engine < row_end(row);
	     engine++) {
		const struct value *value = &engine->value;

		if (value->unit != GPUC_UNIT_PERCENTAGE)
			continue;
		worst = MAX(worst, value->status);
		if (value_has_number(value) && !(value->number <= busiest->number))
			*busiest = *value;
	}
	if (worst > GPUC_STATUS_ESTIMATED && !(busiest->number > 0))
		*busiest = value_missing(worst, GPUC_UNIT_PERCENTAGE);
	else if (worst != GPUC_STATUS_OK)
		busiest->status = GPUC_STATUS_ESTIMATED;
}

static void clear(struct ledger *ledger)
{
	array_clear(&ledger->processes);
	array_clear(&ledger->values);
	array_clear(&ledger->next_totals);
}

void ledger_update(struct ledger *ledger, const struct buffer *clients)
{
	const struct client *all = buffer_data(clients);
	size_t count = all ? array_count(struct client, clients) : 0;

	clear(ledger);
	for (size_t i = 0; i < count;) {
		struct row row = row_start(ledger, &all[i].owner, GPUC_STATUS_UNSUPPORTED);

		row.is_brief = count > DETAILED_CLIENTS_MAX;
		for (uint32_t pid = all[i].owner.pid; i < count && all[i].owner.pid == pid; i++)
			add_client(&row, &all[i]);
		find_busiest(&row);
	}
	array_sort(&ledger->next_totals, sizeof(struct engine_total), compare_totals);
	array_swap(&ledger->totals, &ledger->next_totals);
}

void ledger_skip(struct ledger *ledger, const struct buffer *clients, enum gpuc_status why)
{
	clear(ledger);
	array_clear(&ledger->totals);
	array_for_each(struct client, client, clients)
		row_start(ledger, &client->owner, why);
}

struct usage ledger_table(const struct ledger *ledger)
{
	return (struct usage){
		.processes = buffer_data(&ledger->processes),
		.process_count = array_count(struct usage_process, &ledger->processes),
		.values = buffer_data(&ledger->values),
		.value_count = array_count(struct usage_value, &ledger->values),
	};
}

void ledger_release(struct ledger *ledger)
{
	buffer_release(&ledger->totals);
	buffer_release(&ledger->next_totals);
	buffer_release(&ledger->processes);
	buffer_release(&ledger->values);
}
