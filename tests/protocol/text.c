/* SPDX-License-Identifier: MIT */
#include "protocol/text.h"
#include "tests/suite.h"

START_TEST(cleaning_keeps_all_that_is_harmless)
{
	static const struct {
		const char *typed, *clean;
	} cases[] = {
		{ "Spiel \"ü\" 漢 🎮", "Spiel \"ü\" 漢 🎮" },
		{ "a\tb\r\n", "a b  " },
		{ "\033[31m\177", "?[31m?" },
		{ "\xc2\x9b", "??" },           /* CSI */
		{ "\xc0\xaf", "??" },           /* overlong */
		{ "\xed\xa0\x80", "???" },      /* a surrogate */
		{ "\xef\xbf\xbe", "???" },      /* U+FFFE, which D-Bus refuses */
		{ "\xf4\x90\x80\x80", "????" }, /* beyond Unicode */
		{ "cut \xe6\xbc", "cut ??" },   /* as the kernel cuts a process name */
	};
	char clean[64];

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		text_clean(clean, sizeof(clean), cases[i].typed);
		ck_assert_str_eq(clean, cases[i].clean);
		ck_assert_int_eq(text_is_clean(cases[i].typed), streq(cases[i].typed, clean));
	}
}
END_TEST

START_TEST(a_character_is_never_cut)
{
	char clean[6];

	memset(clean, 'x', sizeof(clean));
	text_clean(clean, sizeof(clean), "漢字");
	ck_assert_mem_eq(clean, "漢\0\0", sizeof(clean));
}
END_TEST

START_TEST(any_bytes_become_clean)
{
	for (unsigned round = 0; round < 20000; round++) {
		char typed[12] = { 0 }, clean[8], again[8];

		for (size_t i = 0; i + 1 < sizeof(typed); i++)
			typed[i] = (char)(random_below(2) ? 0x80 + random_below(64)
							  : random_below(256));
		text_clean(clean, sizeof(clean), typed);
		text_clean(again, sizeof(again), clean);
		if (!text_is_clean(clean) || !streq(clean, again))
			ck_abort_msg("round %u", round);
	}
}
END_TEST

TEST_MAIN("text", cleaning_keeps_all_that_is_harmless, a_character_is_never_cut,
	  any_bytes_become_clean)
