cli_test_programs = tests/cli/noise tests/cli/numbers tests/cli/statistics
cli_test_scripts = \
	tests/cli/blame.sh \
	tests/cli/compare.sh \
	tests/cli/export.sh \
	tests/cli/heatmap.sh \
	tests/cli/page.sh \
	tests/cli/presentmon.sh \
	tests/cli/reading.sh \
	tests/cli/report.sh

check_PROGRAMS += $(cli_test_programs)
TESTS += $(cli_test_programs) $(cli_test_scripts)
EXTRA_DIST += $(cli_test_scripts) tests/cli/recording.awk tests/cli/recordings.sh tests/cli/use-page.js

tests_cli_noise_SOURCES = tests/cli/noise.c
tests_cli_noise_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_cli_noise_LDADD = cli/libcli.la $(CHECK_LIBS)

tests_cli_numbers_SOURCES = tests/cli/numbers.c
tests_cli_numbers_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_cli_numbers_LDADD = cli/libcli.la $(CHECK_LIBS)

tests_cli_statistics_SOURCES = tests/cli/statistics.c
tests_cli_statistics_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_cli_statistics_LDADD = cli/libcli.la $(CHECK_LIBS)
