
check_PROGRAMS += tests/counters/rotation
TESTS += tests/counters/rotation
tests_counters_rotation_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_counters_rotation_LDADD = counters/libcounters.la protocol/libprotocol.la $(CHECK_LIBS) -lm
