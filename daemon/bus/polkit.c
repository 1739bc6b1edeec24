/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdio.h>

#include "daemon/bus/polkit.h"
#include "daemon/log.h"

#define POLKIT_NAME "org.freedesktop.PolicyKit1"
#define POLKIT_PATH "/org/freedesktop/PolicyKit1/Authority"
#define POLKIT_INTERFACE POLKIT_NAME ".Authority"
#define POLKIT_ALLOW_INTERACTION 1U

#define ACTION "org.gpuc.read-restricted"
#define PASSWORD_TIMEOUT_US (300 * NS_PER_S / NS_PER_US)

/* dbus-daemon lets us await 128 replies in all, and a password dialog holds one for minutes. */
#define OPEN_QUESTIONS_PER_USER 4

struct polkit {
	struct authority authority;
	sd_bus *sd;
	struct list questions; /* oldest first */
	uint64_t asked;
};

struct polkit_question {
	struct polkit *polkit;
	struct list link;
	uid_t uid;
	char id[24]; /* by which it is cancelled */
	uint64_t timeout_us;
	sd_bus_message *call;
	sd_bus_slot *slot; /* NULL while it waits for its turn */
	void (*done)(void *data, bool allowed);
	void *data;
};

static void question_free(struct polkit_question *question)
{
	list_remove(&question->link);
	sd_bus_slot_unref(question->slot);
	sd_bus_message_unref(question->call);
	free(question);
}

static void conclude(struct polkit_question *question, bool allowed)
{
	struct polkit_question finished = *question;

	question_free(question);
	finished.done(finished.data, allowed);
}

static int on_answer(sd_bus_message *answer, void *data, sd_bus_error *unused);

/* Sending fails only when the bus is gone, and then polkit_free() answers. */
static void send_next(struct polkit *polkit, uid_t uid, const struct polkit_question *leaving)
{
	unsigned open = 0;

	list_for_each(struct polkit_question, question, &polkit->questions, link) {
		if (question->uid != uid || question == leaving)
			continue;
		if (!question->slot)
			sd_bus_call_async(polkit->sd, &question->slot, question->call, on_answer,
					  question, question->timeout_us);
		if (++open == OPEN_QUESTIONS_PER_USER)
			return;
	}
}

static int on_answer(sd_bus_message *answer, void *data, sd_bus_error *unused)
{
	struct polkit_question *question = data;
	const sd_bus_error *error = sd_bus_message_get_error(answer);
	int allowed = false;

	if (error && !sd_bus_error_has_name(error, SD_BUS_ERROR_SERVICE_UNKNOWN))
		log_warning("polkit gave no answer about user %u: %s", question->uid, error->name);
	if (!error && sd_bus_message_enter_container(answer, 'r', "bba{ss}") > 0)
		sd_bus_message_read(answer, "b", &allowed);
	send_next(question->polkit, question->uid, question);
	conclude(question, allowed);
	return 1;
}

/*
 * polkit looks up a start time of 0 itself. The uid is the kernel's, so a pid that has been reused
 * cannot lend another user's rights.
 */
static int append_subject(sd_bus_message *call, const struct peer *peer)
{
	if (peer->bus_name)
		return sd_bus_message_append(call, "(sa{sv})", "system-bus-name", 1, "name", "s",
					     peer->bus_name);
	return sd_bus_message_append(call, "(sa{sv})", "unix-process", 3, "pid", "u", peer->pid,
				     "start-time", "t", UINT64_C(0), "uid", "i", peer->uid);
}

static int compose(struct polkit_question *question, const struct peer *peer, bool interactive)
{
	int r = sd_bus_message_new_method_call(question->polkit->sd, &question->call, POLKIT_NAME,
					       POLKIT_PATH, POLKIT_INTERFACE, "CheckAuthorization");

	if (r >= 0)
		r = append_subject(question->call, peer);
	if (r >= 0)
		r = sd_bus_message_append(question->call, "sa{ss}us", ACTION, 0,
					  interactive ? POLKIT_ALLOW_INTERACTION : 0, question->id);
	return r;
}

static void *ask(struct authority *authority, const struct peer *peer, bool interactive,
		 void (*done)(void *data, bool allowed), void *data)
{
	struct polkit *polkit = container_of(authority, struct polkit, authority);

	if (!peer->bus_name && peer->pid == 0)
		return NULL;

	struct polkit_question *question = malloc(sizeof(*question));

	if (!question)
		return NULL;
	*question = (struct polkit_question){
		.polkit = polkit,
		.uid = peer->uid,
		.timeout_us = interactive ? PASSWORD_TIMEOUT_US : 0, /* 0 is sd-bus's default */
		.done = done,
		.data = data,
	};
	snprintf(question->id, sizeof(question->id), "%" PRIu64, ++polkit->asked);
	list_append(&polkit->questions, &question->link);
	if (compose(question, peer, interactive) < 0) {
		question_free(question);
		return NULL;
	}
	send_next(polkit, peer->uid, NULL);
	return question;
}

static void cancel(struct authority *authority, void *data)
{
	struct polkit_question *question = data;

	if (question->slot) {
		sd_bus_call_method_async(question->polkit->sd, NULL, POLKIT_NAME, POLKIT_PATH,
					 POLKIT_INTERFACE, "CancelCheckAuthorization", NULL, NULL,
					 "s", question->id);
		send_next(question->polkit, question->uid, question);
	}
	question_free(question);
}

struct authority *polkit_new(sd_bus *sd)
{
	struct polkit *polkit = malloc(sizeof(*polkit));

	if (!polkit)
		return NULL;
	*polkit = (struct polkit){ .authority = { ask, cancel }, .sd = sd };
	list_init(&polkit->questions);
	return &polkit->authority;
}

void polkit_free(struct authority *authority)
{
	struct polkit *polkit = container_of(authority, struct polkit, authority);

	while (!list_is_empty(&polkit->questions))
		conclude(container_of(polkit->questions.next, struct polkit_question, link), false);
	free(polkit);
}
