/* SPDX-License-Identifier: MIT */
/*
 * busctl for a caller that stays. Each line of input is a call to gpucd on the system bus,
 * "PATH INTERFACE MEMBER [SIGNATURE ARGUMENT...]", with arguments as busctl takes them. Every reply
 * and signal is printed as a line of JSON.
 */
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <systemd/sd-bus.h>
#include <systemd/sd-event.h>

#include "protocol/util.h"

#define DAEMON "org.gpuc.Counters1"

union basic {
	const char *text;
	uint64_t u64;
	uint32_t u32;
	double number;
};

static int check(int r)
{
	if (r < 0)
		errx(EXIT_FAILURE, "%s", strerror(-r));
	return r;
}

static void print_text(const char *text)
{
	putchar('"');
	for (; *text; text++)
		printf(*text == '"' || *text == '\\' || *text == '\n' ? "\\u%04x" : "%c", *text);
	putchar('"');
}

static void print_basic(sd_bus_message *message, char type)
{
	union basic value = { .u64 = 0 };

	check(sd_bus_message_read_basic(message, type, &value));
	if (type == 's' || type == 'o')
		print_text(value.text);
	else if (type == 't')
		printf("%" PRIu64, value.u64);
	else if (type != 'd')
		printf("%u", value.u32);
	else if (isnan(value.number))
		printf("null");
	else
		printf("%.17g", value.number);
}

/* Every kind of container becomes an array. */
static void print_items(sd_bus_message *message)
{
	const char *contents;
	char type;

	putchar('[');
	for (int i = 0; check(sd_bus_message_peek_type(message, &type, &contents)); i++) {
		if (i > 0)
			putchar(',');
		if (!contents) {
			print_basic(message, type);
			continue;
		}
		check(sd_bus_message_enter_container(message, type, contents));
		print_items(message);
		check(sd_bus_message_exit_container(message));
	}
	putchar(']');
}

static void print_message(const char *kind, const char *name, sd_bus_message *message)
{
	const char *path = sd_bus_message_get_path(message);

	printf("{\"%s\":\"%s\",\"path\":\"%s\",\"data\":", kind, name, path ? path : "");
	print_items(message);
	puts("}");
	fflush(stdout);
}

static int on_signal(sd_bus_message *signal, void *data, sd_bus_error *unused)
{
	print_message("signal", sd_bus_message_get_member(signal), signal);
	return 1;
}

static int on_reply(sd_bus_message *reply, void *member, sd_bus_error *unused)
{
	const sd_bus_error *error = sd_bus_message_get_error(reply);

	check(sd_bus_message_rewind(reply, true));
	print_message(error ? "error" : "reply", error ? error->name : member, reply);
	free(member);
	return 1;
}

static const char *next_word(void)
{
	const char *word = strtok(NULL, " ");

	return word ? word : "";
}

static void append(sd_bus_message *call, const char *types);

static void append_container(sd_bus_message *call, char type, const char *contents, long count)
{
	check(sd_bus_message_open_container(call, type, contents));
	while (count-- > 0)
		if (streq(contents, "{sv}"))
			append_container(call, 'e', "sv", 1);
		else
			append(call, contents);
	check(sd_bus_message_close_container(call));
}

/* Knows the types that gpucd's methods take. */
static void append(sd_bus_message *call, const char *types)
{
	while (*types) {
		const char *word = next_word();
		uint64_t number = strtoull(word, NULL, 10);
		char type[2] = { *types++ };

		if (*type == 'a') {
			const char *element = *types == '{' ? "{sv}" : "s";

			append_container(call, 'a', element, (long)number);
			types += strlen(element);
		} else if (*type == 'v') {
			append_container(call, 'v', word, 1);
		} else if (*type == 's') {
			check(sd_bus_message_append(call, type, word));
		} else if (*type == 't') {
			check(sd_bus_message_append(call, type, number));
		} else {
			check(sd_bus_message_append(call, type, (uint32_t)number));
		}
	}
}

static void send_call(sd_bus *bus, char *line)
{
	const char *path = strtok(line, " "), *interface = next_word(), *member = next_word();
	sd_bus_message *call;

	check(sd_bus_message_new_method_call(bus, &call, DAEMON, path, interface, member));
	append(call, next_word());
	check(sd_bus_call_async(bus, NULL, call, on_reply, strdup(member), UINT64_MAX));
	sd_bus_message_unref(call);
}

static int on_input(sd_event_source *source, int fd, uint32_t events, void *bus)
{
	char line[4096];

	if (!fgets(line, sizeof(line), stdin))
		_exit(EXIT_SUCCESS);
	line[strcspn(line, "\n")] = '\0';
	send_call(bus, line);
	return 0;
}

int main(void)
{
	sd_event *loop;
	sd_bus *bus;

	setvbuf(stdin, NULL, _IONBF, 0); /* or lines would wait in its buffer, unseen by the loop */
	check(sd_event_default(&loop));
	check(sd_bus_open_system(&bus));
	check(sd_bus_attach_event(bus, loop, 0));
	check(sd_bus_match_signal(bus, NULL, DAEMON, NULL, NULL, NULL, on_signal, NULL));
	check(sd_event_add_io(loop, NULL, STDIN_FILENO, EPOLLIN, on_input, bus));
	return sd_event_loop(loop);
}
