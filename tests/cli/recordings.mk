recording_tests = \
	tests/cli/blame.sh \
	tests/cli/compare.sh \
	tests/cli/export.sh \
	tests/cli/heatmap.sh \
	tests/cli/page.sh \
	tests/cli/presentmon.sh \
	tests/cli/reading.sh \
	tests/cli/report.sh
EXTRA_DIST += $(recording_tests) tests/cli/recording.awk tests/cli/recordings.sh tests/cli/use-page.js

check_PROGRAMS += tests/cli/noise tests/cli/numbers
TESTS += tests/cli/noise tests/cli/numbers $(recording_tests)

tests_cli_noise_SOURCES = tests/cli/noise.c cli/recordings/noise.c
tests_cli_noise_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_cli_noise_LDADD = $(CHECK_LIBS) -lm

tests_cli_numbers_SOURCES = tests/cli/numbers.c cli/print.c cli/recordings/output.c \
	cli/recordings/parser.c
tests_cli_numbers_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS) $(YAJL_CFLAGS)
tests_cli_numbers_LDADD = client/libgpuc.la $(CHECK_LIBS) $(YAJL_LIBS) -lm
