/* SPDX-License-Identifier: MIT */
/*
 * What every probe process is built on. A source finds devices and reads counters; this speaks the
 * protocol, keeps time and runs the threads. docs/adding-a-source.md walks through an example.
 *
 * Nothing here reports a lack of memory: the probe exits, and the daemon starts another.
 */
#pragma once

#include "protocol/array.h"
#include "protocol/message.h"

#define NEVER UINT64_MAX

struct feed; /* what this source can read of one device */
struct lane; /* some of a feed's counters, and the thread that reads them */

struct source {
	const char *name;
	/* Announces feeds, on a thread of its own. If it fails, the known feeds stay. */
	int (*discover)(void);
	/* If not 0, discovery repeats this often, and ends each feed that it does not keep. */
	uint64_t rediscover_ns;
	/* Otherwise nothing is discovered under --sysroot. */
	bool reads_sysroot;
	/* Optional: undoes what would outlive the process. Lanes may still be running, or hung. */
	void (*restore)(void);
};

/* Exits as soon as the daemon closes the socket or a signal asks it to. */
_Noreturn void probe_main(const struct source *source, int argc, char **argv);

/* What to put before /sys, /proc and /dev: "" on the machine itself. */
const char *probe_sysroot(void);

/* Passes on an allocation, or exits if it failed. */
void *must(void *allocation) __attribute__((returns_nonnull));

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type. */
#define array_add(type, buffer) ((type *)must(array_append(type, buffer)))

/* A counter, as its lane sees it. */
struct channel {
	const void *data; /* the source's */
	uint32_t counter; /* its position in the feed */
	uint32_t combine;
	uint64_t shortest_period_ns;
	bool is_baseline;   /* this read only starts a sum or mean: its value is not sent */
	struct value value; /* comes to a read with its unit set, and as failed */

	/* The rest is the harness's. */
	struct total {
		uint64_t count, read_ns; /* read_ns is 0 without a baseline */
	} total, previous_total;
	struct interval time;
	uint64_t due_ns;
	const struct plan_entry *entries;
	uint32_t entry_count;
};

/* A number that is not finite is sent as failed. */
void channel_set(struct channel *channel, double number);
void channel_set_missing(struct channel *channel, enum gpuc_status why);

/* -EBUSY is busy, -EOPNOTSUPP unsupported, -EHOSTDOWN asleep, and any other failed. */
enum gpuc_status status_from_error(int error);

/*
 * For a count that only grows. A sum gets its gain times `scale`, and a mean gets that per second.
 * There is no number without a baseline, which is lost with a missed read, a step back or suspend.
 */
void channel_set_total(struct channel *channel, uint64_t count, double scale);

/* The time that the gain took. */
double channel_seconds(const struct channel *channel);

/*
 * All are called one at a time, on a thread where they may block, and all are optional, except that
 * a lane has either `read`, or `plan` and `step`.
 */
struct lane_ops {
	/*
	 * Reading on the shared grid. `start` takes the hardware before the first read, and `stop`
	 * lets go of it once nothing is planned. An error from `start` or `read` becomes the status
	 * of all that was due. After an error, and after suspend, the lane is stopped and started
	 * afresh.
	 */
	int (*start)(void *data);
	int (*read)(void *data, struct channel *const *due, size_t count);
	void (*stop)(void *data);

	/* For a source that looks more often than it is read: called this often while started. */
	void (*poll)(void *data);
	uint64_t poll_ns;

	/*
	 * Keeping one's own time. `plan` gets the lane's part of each plan, sorted by counter and
	 * valid until the next; with no entries, let go of the hardware. `step` follows every
	 * message from the daemon, so it may come early. It sends with lane_send(), and returns
	 * when to be called again, or NEVER.
	 */
	void (*plan)(void *data, struct lane *lane, const struct plan *plan);
	uint64_t (*step)(void *data, struct lane *lane);

	/* Gives or recalls (0) the counter bank. Answer a recall with lane_send() of a RELEASE. */
	void (*lease)(void *data, struct lane *lane, uint64_t slice);

	/*
	 * Describes a name under the feed's `resolves` prefix, which then becomes a counter of this
	 * lane, with `ret_data` for its channel. On failure, returns a negative errno and may give
	 * a reason in ret->description. At most one lane of a feed has this.
	 */
	int (*resolve)(void *data, const char *name, struct counter_info *ret,
		       const void **ret_data);

	/* Frees `data` once the feed has ended and the lane has stopped. */
	void (*destroy)(void *data);
};

/*
 * During discovery: feed_new(), any lanes, blocks and counters, then feed_announce(). Texts are
 * copied. The harness fills in `source`. A feed replaces an earlier one for the same device.
 */
struct feed *feed_new(const struct device_info *device);
struct lane *feed_add_lane(struct feed *feed, const struct lane_ops *ops, void *data);
void feed_add_block(struct feed *feed, const struct block_info *block);
void feed_announce(struct feed *feed);

/*
 * Halves the wake-ups of two lanes: at the ticks that they share, the thread of `lane` reads
 * `carried` first, which must not block, and must carry none itself. While `lane` is blocked, the
 * other's own thread steps in.
 */
void lane_carry(struct lane *lane, struct lane *carried);

/*
 * Returns the counter's position. `lane` is NULL for one that is only listed. A lane with a counter
 * of process scope gets the plan's PLAN_USAGE entries.
 */
uint32_t feed_add_counter(struct feed *feed, struct lane *lane, const struct counter_info *counter,
			  const void *data);

/*
 * For repeated discovery: keeps the device's feed, if it has one with this stamp. A stamp, 0 unless
 * set, is any number that changes when the feed must be made anew.
 */
bool feed_keep(const char *device_id, uint64_t stamp);
void feed_set_stamp(struct feed *feed, uint64_t stamp);

/* From the lane's thread. What is sent waits no longer than the plan's latency. */
void lane_send(struct lane *lane, struct message message);
void lane_flush(struct lane *lane); /* before something slow */
struct channel *lane_channel(const struct lane *lane, uint32_t counter);

/* The first multiple of the period that is later than `time_ns`. */
static inline uint64_t tick_after(uint64_t time_ns, uint64_t period_ns)
{
	return time_ns - time_ns % period_ns + period_ns;
}

/* Whether the machine was suspended since the last call with this `state`, which starts as 0. */
bool was_suspended(uint64_t *state);
