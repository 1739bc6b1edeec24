/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "daemon/connection.h"
#include "daemon/core.h"
#include "daemon/question.h"
#include "daemon/source.h"
#include "daemon/tap.h"

#define QUESTIONS_MAX 1024

/* A refused one stays, so that the name is not asked for again. */
struct question {
	struct list link;
	char name[NAME_SIZE];
	char *refusal; /* NULL until it is answered */
};

static struct question *oldest_open_question(const struct feed *feed)
{
	list_for_each(struct question, question, &feed->questions, link)
		if (!question->refusal)
			return question;
	return NULL;
}

bool question_is_open(const struct feed *feed)
{
	return oldest_open_question(feed);
}

static void forget_question(struct feed *feed, struct question *question)
{
	list_remove(&question->link);
	feed->question_count--;
	free(question->refusal);
	free(question);
}

int question_answer(struct feed *feed, const struct counter_info *info)
{
	struct question *question = oldest_open_question(feed);
	struct counter_info answer = *info;

	if (!question)
		return -EPROTO;

	/* Under the name that was asked for, or it would be asked for without end. */
	answer.name = question->name;
	answer.flags |= GPUC_COUNTER_UNLISTED;

	int r = feed_add_counter(feed, &answer);

	if (r < 0)
		return r;
	forget_question(feed, question);
	taps_bind_awaited(feed->device);
	feed_mark_stale(feed);
	return 0;
}

int question_refuse(struct feed *feed, const char *refusal)
{
	struct question *question = oldest_open_question(feed);

	if (!question)
		return -EPROTO;
	question->refusal = strdup(refusal);
	if (!question->refusal)
		return -ENOMEM;
	taps_bind_awaited(feed->device);
	feed_mark_stale(feed);
	return 0;
}

int question_ask(struct feed *feed, const char *name, const char **refusal)
{
	if (!*feed->info->resolves || !has_prefix(name, feed->info->resolves))
		return 0;

	*refusal = "its source is not running";
	if (feed->source ? source_has_failed(feed->source) : !feed->connection)
		return -EINVAL;

	list_for_each(struct question, question, &feed->questions, link) {
		if (streq(question->name, name)) {
			*refusal = question->refusal;
			return question->refusal ? -EINVAL : 1;
		}
	}

	bool has_room = feed->question_count < QUESTIONS_MAX &&
			feed->counter_count + feed->question_count < FEED_COUNTERS_MAX;
	struct question *question = has_room ? calloc(1, sizeof(*question)) : NULL;

	*refusal = "too many counters have been asked for by name";
	if (!question)
		return -EINVAL;
	snprintf(question->name, sizeof(question->name), "%s", name);
	list_append(&feed->questions, &question->link);
	feed->question_count++;

	/* An open question starts a stopped probe, and its new feed is asked again. */
	struct message message = { .type = MESSAGE_RESOLVE, .id = feed->id, .name = name };

	if (feed->connection)
		connection_send(feed->connection, &message, 0);
	core_changed(feed->core);
	return 1;
}

void questions_free(struct feed *feed)
{
	list_for_each_safe(struct question, question, &feed->questions, link)
		forget_question(feed, question);
}
