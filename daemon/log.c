/* SPDX-License-Identifier: MIT */
#define SD_JOURNAL_SUPPRESS_LOCATION
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <systemd/sd-journal.h>

#include "daemon/log.h"
#include "protocol/text.h"
#include "protocol/util.h"

#define BURST 10
#define WINDOW_NS (30 * NS_PER_S)

/* $JOURNAL_STREAM is inherited, so it counts only while it still names our stderr. */
static bool stderr_is_journal(void)
{
	const char *stream = getenv("JOURNAL_STREAM");
	struct stat status;
	char ours[48];

	if (!stream || fstat(STDERR_FILENO, &status) < 0)
		return false;
	snprintf(ours, sizeof(ours), "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	return streq(stream, ours);
}

static void emit(const struct log_site *site, int priority, const char *text)
{
	if (stderr_is_journal())
		sd_journal_send("MESSAGE=%s", text, "PRIORITY=%d", priority, "CODE_FILE=%s",
				site->file, "CODE_LINE=%d", site->line, "CODE_FUNC=%s",
				site->function, "GPUC_SUPPRESSED=%u", site->suppressed, NULL);
	else if (site->suppressed)
		fprintf(stderr, "gpucd: %s (after %u more like it)\n", text, site->suppressed);
	else
		fprintf(stderr, "gpucd: %s\n", text);
}

void log_at(struct log_site *site, int priority, const char *format, ...)
{
	char raw[1024], text[sizeof(raw)];
	uint64_t now = now_ns();
	va_list arguments;

	if (now >= site->window_end_ns) {
		site->window_end_ns = now + WINDOW_NS;
		site->recent = 0;
	}
	if (++site->recent > BURST) {
		site->suppressed++;
		return;
	}

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	text_clean(text, sizeof(text), raw);
	emit(site, priority, text);
	site->suppressed = 0;
}
