/* SPDX-License-Identifier: MIT */
/* To the journal under systemd, else to stderr. Each call site has its own rate limit. */
#pragma once

#include <stdint.h>
#include <syslog.h>

struct log_site {
	const char *file, *function;
	int line;
	unsigned recent, suppressed;
	uint64_t window_end_ns;
};

void log_at(struct log_site *site, int priority, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#define log_message(priority, ...)                                                                 \
	do {                                                                                       \
		static struct log_site site_ = { .file = __FILE__,                                 \
						 .function = __func__,                             \
						 .line = __LINE__ };                               \
		log_at(&site_, priority, __VA_ARGS__);                                             \
	} while (0)

#define log_error(...) log_message(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_message(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_message(LOG_INFO, __VA_ARGS__)
