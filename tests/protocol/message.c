/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "protocol/message.h"
#include "tests/suite.h"

static const struct frame_record record = {
	.index = UINT64_C(1) << 40,
	.time = { 4187000, 1, GPUC_UNIT_NANOSECONDS },
	.views = 2,
	.ui_views = 1,
};

static struct message frame_message(const struct value *value)
{
	return (struct message){ MESSAGE_FRAME, 7,
				 .frame = { &record, "gäme", "pci-0000:03:00.0", 4196, 0, value,
					    1 } };
}

static int write_and_read(struct message message)
{
	struct buffer buffer = { 0 };

	ck_assert_int_eq(message_write(&buffer, &message), 0);

	int r = message_read(&buffer, MESSAGE_SIZE_MAX, &message);

	buffer_release(&buffer);
	return r;
}

/* Fixed, so that a 32-bit peer, or a later release that wants to say "no", reads the same bytes. */
START_TEST(hello_has_a_fixed_layout)
{
	static const uint32_t expected[] = { 32, MESSAGE_HELLO, 0, 0, 1, ROLE_PROGRAM, 5, 5 };
	struct message hello = { MESSAGE_HELLO, .hello = { 1, ROLE_PROGRAM, 0x500000005 } };
	struct buffer buffer = { 0 };

	ck_assert_int_eq(message_write(&buffer, &hello), 0);
	ck_assert_uint_eq(buffer_size(&buffer), sizeof(expected));
	ck_assert_mem_eq(buffer_data(&buffer), expected, sizeof(expected));
	buffer_release(&buffer);
}
END_TEST

START_TEST(messages_survive_any_splitting)
{
	struct buffer sent = { 0 }, received = { 0 };
	struct message message;
	unsigned count = 0;

	for (unsigned i = 0; i < 2000; i++) {
		struct value value = value_measured(17163091968.0 + i, GPUC_UNIT_BYTES);

		message = frame_message(&value);
		ck_assert_int_eq(message_write(&sent, &message), 0);
	}
	while (buffer_size(&sent) > 0) {
		size_t size = 1 + random_below(MIN(buffer_size(&sent), 700));

		memcpy(buffer_extend(&received, size), buffer_data(&sent), size);
		buffer_consume(&sent, size);
		for (; message_read(&received, MESSAGE_SIZE_MAX, &message) > 0; count++) {
			ck_assert_str_eq(message.frame.process, "gäme");
			ck_assert_uint_eq(message.frame.record->index, record.index);
			ck_assert_double_eq(message.frame.values[0].number, 17163091968.0 + count);
		}
	}
	ck_assert_uint_eq(count, 2000);
	ck_assert_uint_le(received.capacity, 4096);
	buffer_release(&sent);
	buffer_release(&received);
}
END_TEST

START_TEST(a_number_and_its_status_must_agree)
{
	struct value values[] = {
		{ .number = 0, .status = GPUC_STATUS_BUSY }, { .number = NAN, .coverage = 1 },
		{ .number = INFINITY, .coverage = 1 },       { .number = 1, .coverage = 1.5F },
		{ .number = 1, .coverage = 1, .unit = 11 },  { .number = NAN, .status = 7 },
	};
	struct value missing = value_missing(GPUC_STATUS_BUSY, GPUC_UNIT_RPM);

	for (size_t i = 0; i < ARRAY_LENGTH(values); i++)
		ck_assert_int_eq(write_and_read(frame_message(&values[i])), -EBADMSG);
	ck_assert_int_eq(write_and_read(frame_message(&missing)), 1);
}
END_TEST

START_TEST(unclean_text_is_refused)
{
	struct message message = { MESSAGE_RESOLVE, 1, .name = "\033[2J" };

	ck_assert_int_eq(write_and_read(message), -EBADMSG);
}
END_TEST

START_TEST(limits_leave_the_buffer_as_it_was)
{
	char name[NAME_SIZE + 1] = { 0 };
	struct message message = { MESSAGE_RESOLVE, 1, .name = memset(name, 'a', NAME_SIZE - 1) };
	struct buffer buffer = { 0 };

	ck_assert_int_eq(message_write(&buffer, &message), 0);

	size_t size = buffer_size(&buffer);

	name[NAME_SIZE - 1] = 'a';
	ck_assert_int_eq(message_write(&buffer, &message), -EMSGSIZE);
	ck_assert_uint_eq(buffer_size(&buffer), size);

	/* The header is enough to refuse it by. */
	buffer.end = MESSAGE_HEADER_SIZE;
	ck_assert_int_eq(message_read(&buffer, size, &message), 0);
	ck_assert_int_eq(message_read(&buffer, size - 8, &message), -EMSGSIZE);
	buffer_release(&buffer);
}
END_TEST

TEST_MAIN("message", hello_has_a_fixed_layout, messages_survive_any_splitting,
	  a_number_and_its_status_must_agree, unclean_text_is_refused,
	  limits_leave_the_buffer_as_it_was)
