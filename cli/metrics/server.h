/* SPDX-License-Identifier: MIT */
/* Serves /metrics over HTTP, from the caller's event loop. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "9487"

struct server {
	void (*scrape)(void *data, bool open_metrics, FILE *stream);
	void *data;
	struct MHD_Daemon *http;
};

/* The address is HOST:PORT, HOST, PORT, or :PORT for every interface. Returns an exit status. */
int server_start(struct server *server, const char *address);
void server_stop(struct server *server);

/* Call server_dispatch() when the descriptor is readable, or the timeout, if not -1, is over. */
int server_get_fd(const struct server *server);
int server_get_timeout_ms(const struct server *server);
void server_dispatch(struct server *server);
