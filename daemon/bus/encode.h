/* SPDX-License-Identifier: MIT */
/* The core's messages as D-Bus types. dbus/org.gpuc.Counters1.xml names every field. */
#pragma once

#include "daemon/bus/connection.h"
#include "protocol/message.h"

#define VALUE_TYPE "(sdssdu)"
#define RANGE_TYPE "(ssudds)"
#define READING_TYPE "(sdss)"
#define AGGREGATE_FIELDS "utdduu"
#define AGGREGATE_TYPE "(" AGGREGATE_FIELDS ")"
#define FRAME_FIELDS AGGREGATE_FIELDS "sssddddssuua" VALUE_TYPE "a" RANGE_TYPE
#define FRAME_TYPE "(" FRAME_FIELDS ")"
#define SAMPLE_FIELDS "tta" VALUE_TYPE
#define SAMPLE_TYPE "(" SAMPLE_FIELDS ")"
#define PROCESS_FIELDS "uussa" VALUE_TYPE
#define PROCESS_TYPE "(" PROCESS_FIELDS ")"
#define USAGE_FIELDS "tta" PROCESS_TYPE
#define USAGE_TYPE "(" USAGE_FIELDS ")"
#define GRID_COUNTER_FIELDS "ssad"
#define REGIONS_HEAD "usstsuusuuuuuu"
#define REGIONS_FIELDS REGIONS_HEAD "a(" GRID_COUNTER_FIELDS ")"
#define REGIONS_TYPE "(" REGIONS_FIELDS ")"
#define COUNTER_TYPE "(sssssstu)"
#define BLOCK_TYPE "(suuuuuuu)"
#define PROGRAM_TYPE "(uss)"
#define DEVICE_TYPE "(osss)"

/* The counters of a session, in the order of its values. Zero is empty. */
struct columns {
	struct buffer items;
	size_t cost; /* of one value of each */
};

int columns_add(struct columns *columns, const struct counter_info *counter);
size_t columns_count(const struct columns *columns);
void columns_release(struct columns *columns);
int encode_columns(sd_bus_message *output, const struct columns *columns);

/* How one type of message becomes elements of an array. */
struct encoding {
	enum message_type type;
	const char *element;
	int (*append)(sd_bus_message *output, const struct message *message,
		      const struct columns *columns);
};

extern const struct encoding encoding_counter, encoding_block, encoding_program;
extern const struct encoding encoding_aggregate, encoding_frame, encoding_sample, encoding_usage;
extern const struct encoding encoding_regions;
/* These give an element for each value of a sample, and for each row of a usage. */
extern const struct encoding encoding_readings, encoding_processes;

/* At least as many bytes as a message of this size takes on the bus. */
size_t encode_cost(size_t size, const struct columns *columns);

const char *encode_error_name(int code);
