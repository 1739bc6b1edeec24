check_PROGRAMS += tests/cli/statistics
TESTS += tests/cli/statistics
tests_cli_statistics_SOURCES = tests/cli/statistics.c cli/statistics.c cli/statistics.h
tests_cli_statistics_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_cli_statistics_LDADD = $(CHECK_LIBS) -lm

include tests/cli/recordings.mk
