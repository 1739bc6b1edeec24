/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <sys/socket.h>

#include "protocol/outbox.h"
#include "tests/suite.h"

static struct outbox outbox;
static struct inbox inbox;
static struct buffer received;
static int ends[2];
static size_t appended;

static void connect_both(void)
{
	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
	ck_assert_int_eq(outbox_open(&outbox, OUTBOX_CAPACITY), 0);
	inbox = INBOX_INIT;
	appended = 0;
}

static void append(size_t size)
{
	autofree uint8_t *bytes = malloc(size);

	for (size_t i = 0; i < size; i++)
		bytes[i] = (appended + i) % 251;
	if (outbox_append(&outbox, bytes, size) == 0)
		appended += size;
}

static void expect_everything_after_death(void)
{
	ssize_t size;

	outbox_close(&outbox);
	close(ends[0]);
	while ((size = inbox_receive(&inbox, &received, ends[1])) > 0)
		;
	ck_assert_int_eq(size, 0);
	ck_assert_uint_eq(buffer_size(&received), appended);
	for (size_t i = 0; i < appended; i++)
		if (((uint8_t *)buffer_data(&received))[i] != i % 251)
			ck_abort_msg("byte %zu is wrong", i);
	buffer_release(&received);
	inbox_close(&inbox);
	close(ends[1]);
}

START_TEST(every_byte_arrives_once_wherever_the_sender_dies)
{
	for (int round = 0; round < 40; round++) {
		connect_both();
		append(1);
		ck_assert_int_eq(outbox_send(&outbox, ends[0]), 0);
		if (round % 2)
			ck_assert_int_eq(write(ends[1], "unread", 6), 6);
		for (uint32_t steps = random_below(20); steps > 0; steps--) {
			append(1 + random_below(100000));
			if (random_below(2))
				outbox_send(&outbox, ends[0]);
			if (random_below(2))
				inbox_receive(&inbox, &received, ends[1]);
		}
		expect_everything_after_death();
	}
}
END_TEST

START_TEST(a_full_outbox_refuses_whole_messages)
{
	connect_both();
	append(OUTBOX_CAPACITY - 1);
	ck_assert_int_eq(outbox_send(&outbox, ends[0]), -EAGAIN);
	ck_assert_int_eq(outbox_append(&outbox, "ab", 2), -ENOBUFS);
	expect_everything_after_death();
}
END_TEST

/* Reading it could block the daemon for ever. */
START_TEST(a_descriptor_that_is_no_memory_file_is_refused)
{
	int pipe_ends[2];

	connect_both();
	ck_assert_int_eq(pipe(pipe_ends), 0);
	dup2(pipe_ends[0], outbox.fd);
	append(10);
	ck_assert_int_eq(outbox_send(&outbox, ends[0]), 0);
	ck_assert_int_eq(inbox_receive(&inbox, &received, ends[1]), 10);
	ck_assert_int_lt(inbox.fd, 0);
	expect_everything_after_death();
}
END_TEST

TEST_MAIN("outbox", every_byte_arrives_once_wherever_the_sender_dies,
	  a_full_outbox_refuses_whole_messages, a_descriptor_that_is_no_memory_file_is_refused)
