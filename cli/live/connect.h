/* SPDX-License-Identifier: MIT */
/* Reaching the daemon. Each function prints why it failed, and then returns NULL. */
#pragma once

#include <gpuc.h>

#define autoclient __attribute__((cleanup(client_free_indirect)))
#define autolist __attribute__((cleanup(list_free_indirect)))
#define autorequest __attribute__((cleanup(request_free_indirect)))

static inline void client_free_indirect(struct gpuc_client **client)
{
	gpuc_client_free(*client);
}

static inline void list_free_indirect(struct gpuc_list **list)
{
	gpuc_list_free(*list);
}

static inline void request_free_indirect(struct gpuc_request **request)
{
	gpuc_request_free(*request);
}

/* If no daemon runs and $GPUC_SOCKET names none, it starts one that leaves with its last client. */
struct gpuc_client *connect_to_daemon(void);

/* Likewise, but gives the reason for a failure to the caller, to print and free. */
struct gpuc_client *try_to_connect(char **why);

/* Prints the client's last error, and returns 1. */
int print_client_error(const struct gpuc_client *client);

/* GPUC_REQUEST_INTERACTIVE counts only at a terminal. */
struct gpuc_request *make_request(enum gpuc_stream stream, const char *device, const char *counters,
				  uint32_t flags);

/* Says why no device had these counters, with the nearest names from all of them. Returns 1. */
int print_lacking_counters(struct gpuc_client *client, const char *counters);

/* The device with this id or index. */
const struct gpuc_device *find_device(const struct gpuc_list *devices, const char *name);

/* The index of the device with this id, or the list's count. Prints nothing. */
size_t device_index(const struct gpuc_list *devices, const char *id);
