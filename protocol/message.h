/* SPDX-License-Identifier: MIT */
/* Every message on a gpucd socket. docs/protocol.md says who sends which, and when. */
#pragma once

#include "protocol/buffer.h"
#include "protocol/records.h"

#define PROTOCOL_VERSION 1

#define MESSAGE_HEADER_SIZE 16
#define MESSAGE_SIZE_MAX (8U << 20)
#define TEXT_SIZE 1024
#define SELECTION_SIZE 32768
#define SESSION_COUNTERS_MAX 1024
#define FRAME_INTERVALS_MAX 4096
#define FRAME_RANGES_MAX 4096
#define GRID_VALUES_MAX (1U << 17) /* regions times counters, in one message */
#define GRID_COUNTERS_MAX 256

#define DEFAULT_LATENCY_NS UINT64_C(50000000)
#define DEFAULT_CAPTURE_INTERVAL 16

enum message_type {
	MESSAGE_HELLO = 1,
	MESSAGE_DONE,
	MESSAGE_ERROR,
	MESSAGE_LOST,

	/* Descriptions: a probe announces them, and a client lists them. */
	MESSAGE_DEVICE,
	MESSAGE_DEVICE_GONE,
	MESSAGE_COUNTER,
	MESSAGE_BLOCK,
	MESSAGE_PROGRAM,

	/* From a client. */
	MESSAGE_LIST_DEVICES,
	MESSAGE_WATCH_DEVICES,
	MESSAGE_LIST_COUNTERS,
	MESSAGE_LIST_PROGRAMS,
	MESSAGE_OPEN,
	MESSAGE_CLOSE,

	/* To a client. */
	MESSAGE_GRANTED,
	MESSAGE_SAMPLE,
	MESSAGE_FRAME,
	MESSAGE_USAGE,   /* also from a probe */
	MESSAGE_REGIONS, /* also from a program */

	/* To a probe or program. */
	MESSAGE_PLAN,
	MESSAGE_RESOLVE,
	MESSAGE_LEASE,

	/* From a probe or program. */
	MESSAGE_READINGS,
	MESSAGE_MEASURED_FRAME,
	MESSAGE_RELEASE,

	MESSAGE_TYPE_END,
};

enum role {
	ROLE_CLIENT,
	ROLE_PROGRAM, /* measures its own frames: the layer, or marks made through libgpuc */
	ROLE_PROBE,
	ROLE_DAEMON,
};

struct hello {
	uint32_t version;
	uint32_t role;
	uint64_t tag; /* a program's $GPUC_TAG, which `gpuc run` sets in hexadecimal; a probe's pid
		       */
};

/* What the daemon's hello says instead. */
struct welcome {
	uint32_t version;
	uint32_t role;
	uint32_t pid; /* the peer's, in the daemon's namespace */
	uint32_t flags;
};

enum welcome_flag {
	WELCOME_PRIVILEGED = 1 << 0, /* may read everything without asking polkit */
	WELCOME_FOLLOWED = 1 << 1,   /* a session awaits this program's frames */
};

struct error {
	uint32_t code;    /* a positive errno */
	const char *text; /* one line that names the cause and, where there is one, the remedy */
};

enum lost_reason {
	LOST_OVERFLOW, /* a queue was full */
	LOST_GAP,      /* nothing was measured for a while: suspend, device loss or a restart */
};

struct lost {
	uint64_t count;
	uint32_t reason;
};

struct device_info {
	const char *id;
	const char *name;   /* "" if this source knows none */
	const char *driver; /* likewise */
	const char *source;
	const char *resolves; /* the feed can resolve unlisted names with this prefix, or "" */
};

struct counter_info {
	const char *name;
	const char *description;
	const char *device; /* filled in by the daemon */
	const char *source; /* filled in by the daemon */
	const char
		*formula; /* over other counters of its feed; NULL or "" if it is read directly */
	uint64_t shortest_period_ns;
	uint32_t unit;
	uint32_t scope;
	uint32_t combine;
	uint32_t flags; /* enum gpuc_counter_flag */
	uint32_t block; /* its block of the shared bank, counted from 1 in the feed; 0 if none */
	uint32_t event; /* within that block */
};

/* A part of the shared counter bank, and its limits. */
struct block_info {
	const char *name;
	const char *device; /* filled in by the daemon */
	uint32_t type;      /* the driver's number for it */
	uint32_t flags;     /* the driver's */
	uint32_t instances;
	uint32_t highest_event;
	uint32_t slots; /* how many events one pass can count */
	uint32_t global_only_slots;
	uint32_t streaming_slots;
};

struct program_info {
	const char *process;
	const char *device;
	uint32_t pid;
};

struct request {
	const char *device;   /* an id or an index; "" is the first for samples, else all */
	const char *counters; /* names and globs, separated by commas */
	uint64_t period_ns;   /* ignored for frames */
	uint64_t latency_ns;
	uint64_t tag;              /* only programs that carry it; 0 for any */
	uint32_t pid;              /* only this process; 0 for any that the caller may see */
	uint32_t kind;             /* enum gpuc_stream */
	uint32_t flags;            /* enum gpuc_request_flag */
	uint32_t capture_interval; /* in frames, for per-region counters; 0 for the default */
};

struct granted {
	const char *device; /* "" for all */
	uint64_t period_ns;
	uint64_t latency_ns;
};

struct sample {
	uint64_t time_ns; /* when its interval ended */
	uint64_t duration_ns;
	const struct value *values;
	uint32_t value_count;
};

struct frame {
	const struct frame_record *record;
	const char *process;
	const char *device;
	uint32_t pid;
	uint32_t context; /* see gpuc_frame_get_context() */
	const struct value *values;
	uint32_t value_count;
	const struct range *ranges;
	uint32_t range_count;
};

struct regions {
	const struct pass_grid *grid;
	const char *process; /* these three are filled in by the daemon */
	const char *device;
	uint32_t pid;
	const struct grid_counter *counters;
	uint32_t counter_count;
	const double *values; /* for each counter in turn, row by row */
	uint32_t value_count;
};

/* Who used one device during one period. */
struct usage {
	const char *device; /* filled in by the daemon */
	uint64_t period_ns;
	uint64_t time_ns;
	uint64_t duration_ns;
	const struct usage_process *processes;
	uint32_t process_count;
	const struct usage_value *values;
	uint32_t value_count;
};

enum plan_flag {
	PLAN_FRAMES = 1 << 0, /* time frames and send them */
	PLAN_RANGES = 1 << 1,
	PLAN_REGIONS = 1 << 2, /* send grids, not only their totals */
	PLAN_SERIALIZE_REGIONS = 1 << 3,
};

/* All that is wanted of a feed. With no flags and no entries, it lets go of the hardware. */
struct plan {
	uint64_t latency_ns; /* how long results may wait to be sent together */
	uint32_t flags;
	uint32_t capture_interval; /* in frames; 0 if no per-region counter is wanted */
	const struct plan_entry *entries;
	uint32_t entry_count;
	const float *weights; /* each pass's share of the frames or time; they add up to 1 */
	uint32_t pass_count;
};

/* Point readings have begin_ns == end_ns, or are of a counter that combines as "last". */
struct readings {
	struct interval time;
	uint64_t slice; /* of the lease that bank counters were read under, or 0 */
	const struct reading *readings;
	uint32_t reading_count;
};

struct measured_frame {
	const struct frame_record *record;
	uint64_t slice; /* of the lease that bank counters were read under, or 0 */
	const struct reading *readings;
	uint32_t reading_count;
	const struct interval *intervals; /* its GPU work: sorted and disjoint */
	uint32_t interval_count;
	const struct range *ranges;
	uint32_t range_count;
};

struct message {
	enum message_type type;
	uint32_t id; /* a client's request or session, or a probe's feed: chosen by them, from 1 */
	union {
		struct hello hello;
		struct welcome welcome; /* a MESSAGE_HELLO whose role is ROLE_DAEMON */
		struct error error;
		struct lost lost;
		struct device_info device; /* also MESSAGE_DEVICE_GONE */
		struct counter_info counter;
		struct block_info block;
		struct program_info program;
		const char *name; /* MESSAGE_LIST_COUNTERS: a device or ""; MESSAGE_RESOLVE */
		struct request request;
		struct granted granted;
		struct sample sample;
		struct frame frame;
		struct usage usage;
		struct regions regions;
		struct plan plan;
		uint64_t slice; /* MESSAGE_LEASE and MESSAGE_RELEASE */
		struct readings readings;
		struct measured_frame measured;
	};
};

/*
 * Appends a message whole, or not at all. A NULL text is written as "". Returns 0, -ENOMEM, or
 * -EMSGSIZE past a limit. The writer answers for clean text and valid values: readers refuse
 * others.
 */
int message_write(struct buffer *buffer, const struct message *message);

/*
 * Takes the first message. Its texts and arrays point into the buffer, and last until that next
 * grows. Texts are clean and never NULL, enums are in range and values are valid. Returns 1, 0 if
 * no whole message is there yet, -EMSGSIZE past `size_max` or another limit, or -EBADMSG.
 */
int message_read(struct buffer *buffer, size_t size_max, struct message *ret);
