/* SPDX-License-Identifier: MIT */
#include "protocol/message.h"
#include "protocol/text.h"
#include "tests/fuzz/fuzz.h"

static void fuzz_cleaning(const uint8_t *data, size_t size)
{
	autofree char *text = fuzz_text(data, size);
	char clean[LABEL_SIZE];

	text_clean(clean, sizeof(clean), text);
	assert(text_is_clean(clean));
}

/* Whatever can be read can be written, and reads back the same. */
static void write_and_read_back(const struct message *message)
{
	struct buffer first = { 0 }, second = { 0 };
	struct message again;
	int r = message_write(&first, message);
	size_t size = buffer_size(&first);

	assert(r == 0);
	r = message_read(&first, MESSAGE_SIZE_MAX, &again);
	assert(r == 1);
	r = message_write(&second, &again);
	assert(r == 0 && buffer_size(&second) == size &&
	       memcmp(first.data, second.data, size) == 0);
	buffer_release(&first);
	buffer_release(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Of the exact size, so that a read past the end is caught. */
	struct buffer input = { .data = memcpy(malloc(size + !size), data, size), .end = size };
	struct message message;

	while (message_read(&input, MESSAGE_SIZE_MAX, &message) > 0)
		write_and_read_back(&message);
	buffer_release(&input);
	fuzz_cleaning(data, size);
	return 0;
}
