/* SPDX-License-Identifier: MIT */
/*
 * All that a front, the socket or D-Bus, knows of the core. A front turns what its callers say into
 * protocol messages, and the core's messages into replies. It decides nothing.
 */
#pragma once

#include <sys/types.h>

#include "protocol/list.h"
#include "protocol/message.h"

struct core;
struct user;
struct client;

/* Who is calling, as the kernel or the bus says. */
struct peer {
	uid_t uid;
	pid_t pid;            /* 0 outside our PID namespace */
	bool in_access_group; /* see core_access_group() */
	const char *bus_name; /* NULL on the socket; lives as long as the client */
};

/* Neither may call into the core: a front that wants to, as to close a session, defers it. */
struct client_ops {
	/* A reply, which cannot be dropped. It follows whatever was streamed before it. */
	void (*reply)(struct client *client, const struct message *message);
	/* A part of a stream, due within the latency. Without room it is lost: false. */
	bool (*stream)(struct client *client, const struct message *message, uint64_t latency_ns);
};

/* A front embeds this, fills in the first two members, and leaves the rest to the core. */
struct client {
	const struct client_ops *ops;
	struct peer peer;

	struct core *core;
	struct user *user; /* NULL for an observer */
	struct list link;
	struct list sessions;
	struct buffer waiting; /* requests that wait for discovery */
	uint32_t watch_id;     /* its MESSAGE_WATCH_DEVICES, or 0 */
};

/* Returns 0, or a negative errno with the reason in *why: a limit, or another user's daemon. */
int client_attach(struct client *client, struct core *core, const char **why);
/* A front's own view of the devices: it counts against no limit, and keeps no daemon running. */
void client_attach_observer(struct client *client, struct core *core);
/* Ends its sessions without a word. */
void client_detach(struct client *client);

/* Replies may come before this returns. -EPROTO if the message is not a client's to send. */
int client_request(struct client *client, const struct message *message);
/* Says that there is room again after stream() refused, so that losses are reported at once. */
void client_resume(struct client *client);
/* Whether any program that can send frames is within one of its sessions. */
bool client_follows_any_program(const struct client *client);

/* Bytes that a front keeps for a client count against its user's limit. */
bool client_has_room(const struct client *client);
void client_charge_bytes(struct client *client, size_t size);
void client_refund_bytes(struct client *client, size_t size);

/* Work that a front does for a client. Taking it off its list cancels it. */
struct chore {
	struct list link;
	void (*run)(struct chore *chore);
};

/* Has it run once, from the loop, as soon as its user's share of the time allows. */
void client_add_chore(struct client *client, struct chore *chore);

/* The group whose members may read everything, or (gid_t)-1. */
gid_t core_access_group(const struct core *core);

/* Who the core asks about a caller that is neither root nor in the access group. */
struct authority {
	/* Calls done() once, and never before returning. Returns NULL if it cannot ask. */
	void *(*ask)(struct authority *authority, const struct peer *peer, bool interactive,
		     void (*done)(void *data, bool allowed), void *data);
	void (*cancel)(struct authority *authority, void *question);
};

void core_set_authority(struct core *core, struct authority *authority);
