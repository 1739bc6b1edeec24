/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/bus/job.h"

#define DBUS_NAME "org.freedesktop.DBus"
#define DBUS_PATH "/org/freedesktop/DBus"
#define DEPARTURES                                                                                 \
	"type='signal',sender='" DBUS_NAME "',path='" DBUS_PATH "',interface='" DBUS_NAME          \
	"',member='NameOwnerChanged',arg2=''"

#define PING_AFTER_BYTES (512U << 10)
#define UNCONFIRMED_BYTES_MAX (2U << 20)

struct bus_caller *bus_caller_find(struct bus *bus, const char *name)
{
	list_for_each(struct bus_caller, caller, &bus->callers, link)
		if (streq(caller->name, name))
			return caller;
	return NULL;
}

static int on_departure(sd_bus_message *signal, void *data, sd_bus_error *error)
{
	const char *name;

	/* sd-bus lets anyone's unicast signal through a match on a well-known sender. */
	if (!streq(sd_bus_message_get_sender(signal), DBUS_NAME) ||
	    sd_bus_message_read(signal, "s", &name) <= 0)
		return 0;

	struct bus_caller *caller = bus_caller_find(data, name);

	if (caller)
		jobs_for_each(caller, job_free);
	return 0;
}

static int read_groups(struct bus_caller *caller, sd_bus_message *reply)
{
	const void *items;
	size_t size = 0;
	int r = sd_bus_message_enter_container(reply, 'v', "au");

	if (r >= 0)
		r = sd_bus_message_read_array(reply, 'u', &items, &size);
	if (r < 0)
		return r;
	for (size_t i = 0; i < size / sizeof(uint32_t); i++)
		if (((const uint32_t *)items)[i] == core_access_group(caller->bus->core))
			caller->peer.in_access_group = true;
	return sd_bus_message_exit_container(reply);
}

static int read_credential(struct bus_caller *caller, sd_bus_message *reply)
{
	const char *key;
	int r = sd_bus_message_read(reply, "s", &key);

	if (r < 0)
		return r;
	if (streq(key, "UnixUserID"))
		return sd_bus_message_read(reply, "v", "u", &caller->peer.uid);
	if (streq(key, "ProcessID"))
		return sd_bus_message_read(reply, "v", "u", &caller->peer.pid);
	if (streq(key, "UnixGroupIDs"))
		return read_groups(caller, reply);
	return sd_bus_message_skip(reply, "v");
}

static bool read_credentials(struct bus_caller *caller, sd_bus_message *reply)
{
	if (sd_bus_message_get_error(reply) ||
	    sd_bus_message_enter_container(reply, 'a', "{sv}") <= 0)
		return false;
	while (sd_bus_message_enter_container(reply, 'e', "sv") > 0)
		if (read_credential(caller, reply) < 0 || sd_bus_message_exit_container(reply) < 0)
			return false;
	return caller->peer.uid != (uid_t)-1;
}

static int on_credentials(sd_bus_message *reply, void *data, sd_bus_error *error)
{
	struct bus_caller *caller = data;
	const char *sender = sd_bus_message_get_sender(reply);

	/* sd-bus pairs a reply with its call by serial number alone. */
	caller->is_known = sender && streq(sender, DBUS_NAME) && read_credentials(caller, reply);
	caller->lookup = sd_bus_slot_unref(caller->lookup);
	jobs_for_each(caller, job_submit);
	return 1;
}

int bus_caller_new(struct bus *bus, const char *name, struct bus_caller **ret)
{
	size_t name_size = strlen(name) + 1;
	struct bus_caller *caller = calloc(1, sizeof(*caller) + name_size);
	int r = 0;

	if (!caller)
		return -ENOMEM;
	memcpy(caller->name, name, name_size);
	caller->bus = bus;
	caller->peer = (struct peer){ .uid = (uid_t)-1, .bus_name = caller->name };
	list_init(&caller->jobs);
	list_append(&bus->callers, &caller->link);

	/* The match goes first: a caller that leaves before it is in place fails the lookup. */
	if (!bus->departures)
		r = sd_bus_add_match_async(bus->sd, &bus->departures, DEPARTURES, on_departure,
					   NULL, bus);
	if (r >= 0)
		r = sd_bus_call_method_async(bus->sd, &caller->lookup, DBUS_NAME, DBUS_PATH,
					     DBUS_NAME, "GetConnectionCredentials", on_credentials,
					     caller, "s", name);
	if (r < 0) {
		bus_caller_free(caller);
		return r;
	}
	*ret = caller;
	return 0;
}

void bus_caller_free(struct bus_caller *caller)
{
	struct bus *bus = caller->bus;

	list_remove(&caller->link);
	if (list_is_empty(&bus->callers))
		bus->departures = sd_bus_slot_unref(bus->departures);
	sd_bus_slot_unref(caller->lookup);
	sd_bus_slot_unref(caller->ping);
	free(caller);
}

/* An error counts too: a bus whose policy forbids the ping must not end all streams. */
static int on_pong(sd_bus_message *reply, void *data, sd_bus_error *error)
{
	struct bus_caller *caller = data;

	caller->ping = sd_bus_slot_unref(caller->ping);
	caller->unconfirmed -= caller->pinged;
	bus_caller_count_signal(caller, 0);
	return 1;
}

/*
 * dbus-daemon keeps what a stopped reader leaves, and charges it to the sender: past 127 MiB it
 * would take nothing more from us, for anyone. An answer to a ping shows that all before it was
 * read.
 */
void bus_caller_count_signal(struct bus_caller *caller, size_t size)
{
	automessage sd_bus_message *ping = NULL;

	caller->unconfirmed += size;
	if (caller->ping || caller->unconfirmed < PING_AFTER_BYTES)
		return;
	caller->pinged = caller->unconfirmed;
	if (sd_bus_message_new_method_call(caller->bus->sd, &ping, caller->name, "/",
					   DBUS_NAME ".Peer", "Ping") < 0 ||
	    sd_bus_call_async(NULL, &caller->ping, ping, on_pong, caller, UINT64_MAX) < 0)
		caller->unconfirmed = 0;
}

bool bus_caller_keeps_up(const struct bus_caller *caller)
{
	return caller->unconfirmed < UNCONFIRMED_BYTES_MAX &&
	       !bus_connection_is_congested(caller->bus->sd);
}
