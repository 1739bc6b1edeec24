/* SPDX-License-Identifier: MIT */
/* The core's side of a client. The fronts' side is in front.h. */
#pragma once

#include "daemon/front.h"

struct device;

/* For a connection that user_admit() has already charged. The client takes over the charge. */
void client_attach_admitted(struct client *client, struct user *user);

/* Answers the requests that waited for a search to end, if it has. */
void client_continue(struct client *client);

void client_refuse(struct client *client, uint32_t id, int error, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* Tells those who watch that a device has come, changed or gone. */
void clients_tell_device(const struct device *device);
