/* SPDX-License-Identifier: MIT */
/* Starts the real daemon, and lets a test play its clients, programs and probes. */
#pragma once

#include <sys/types.h>

#include "protocol/message.h"
#include "tests/suite.h"

#define DEVICE "pci-0000:03:00.0"
#define ALICE 61001
#define BOB 61002

/* One end of a connection to the daemon. */
struct end {
	int fd;
	struct buffer input;
};

struct feed_script {
	uint32_t slots; /* of its one block, or 0 */
	const struct counter_info *counters;
	size_t counter_count;
};

#define FEED(slots, counters) (&(struct feed_script){ slots, counters, ARRAY_LENGTH(counters) })

extern struct rig {
	char folder[32];
	pid_t daemon;
	unsigned file_limit; /* set before starting, or 0 */
	const char *preload; /* likewise, or NULL */
} rig;

/* `settings` is the text of the configuration file. Its one probe has the feed, if there is one. */
void rig_start(const char *settings, const struct feed_script *probe);
/* Checks that the daemon leaves cleanly. */
void rig_stop(void);
/* A path in the rig's folder, which is also the daemon's sysroot. It lasts until the next call. */
const char *rig_path(const char *name);

/* Waits for the daemon to start the probe, and announces its feed, if it has one, with id 1. */
struct end *rig_accept_probe(const struct feed_script *feed);
struct end *rig_accept_silent_probe(void);
/* The probe, started again if need be, once it has a plan with entries. */
struct end *rig_await_probe(const struct feed_script *feed, struct plan *ret);

/* Being another user takes root. A connection that is only made says no hello. */
struct end *connect_only(uid_t uid);
struct end *connect_as(uid_t uid, enum role role, uint64_t tag);
struct end *connect_client(void);
/* Announces a feed with id 1, and reads its first plan. */
struct end *connect_program(uid_t uid, uint64_t tag, const struct feed_script *feed);
void hang_up(struct end *end);

void say(struct end *end, struct message message);
/* False at the end of the connection. A message lasts until the next call. */
bool hear(struct end *end, struct message *ret);
/* Passes over descriptions and plans, unless they are what is expected. */
struct message expect(struct end *end, enum message_type type);
void expect_error(struct end *end, int code, const char *part_of_text);
/* A round trip: the daemon has handled all that this end sent, and had nothing to say. */
void expect_silence(struct end *client);

void ask(struct end *client, uint32_t id, struct request request);
struct granted open_session(struct end *client, uint32_t id, struct request request);

/* A frame of 1 ms that has just ended. Reading i is `numbers[i]`; NaN leaves it out. */
void send_frame(struct end *program, uint64_t index, uint64_t slice, const double *numbers,
		size_t count);
void send_readings(struct end *probe, struct interval time, uint64_t slice, const double *numbers,
		   size_t count);

#define NUMBERS(...)                                                                               \
	(const double[]){ __VA_ARGS__ }, ARRAY_LENGTH(((const double[]){ __VA_ARGS__ }))

#define assert_value(actual, expected_number, expected_status)                                     \
	do {                                                                                       \
		struct value value_ = (actual);                                                    \
		ck_assert_str_eq(status_name(value_.status), status_name(expected_status));        \
		if (value_has_number(&value_))                                                     \
			ck_assert_double_eq_tol(value_.number, expected_number, 1e-6);             \
	} while (0)
