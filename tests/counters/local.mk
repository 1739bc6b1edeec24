COUNTERS_TEST_FLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
COUNTERS_TEST_LIBS = counters/libcounters.la protocol/libprotocol.la $(CHECK_LIBS) -lm

check_PROGRAMS += tests/counters/amd
TESTS += tests/counters/amd
tests_counters_amd_CPPFLAGS = $(COUNTERS_TEST_FLAGS)
tests_counters_amd_LDADD = $(COUNTERS_TEST_LIBS)

check_PROGRAMS += tests/counters/frame-sums
TESTS += tests/counters/frame-sums
tests_counters_frame_sums_CPPFLAGS = $(COUNTERS_TEST_FLAGS)
tests_counters_frame_sums_LDADD = $(COUNTERS_TEST_LIBS)

check_PROGRAMS += tests/counters/rotation
TESTS += tests/counters/rotation
tests_counters_rotation_CPPFLAGS = $(COUNTERS_TEST_FLAGS)
tests_counters_rotation_LDADD = $(COUNTERS_TEST_LIBS)

check_PROGRAMS += tests/counters/trace
TESTS += tests/counters/trace
tests_counters_trace_CPPFLAGS = $(COUNTERS_TEST_FLAGS)
tests_counters_trace_LDADD = $(COUNTERS_TEST_LIBS)

counters_scripts = \
	tests/counters/device.sh \
	tests/counters/faults.sh \
	tests/counters/frames.sh \
	tests/counters/pause.sh \
	tests/counters/sharing.sh
TESTS += $(counters_scripts)
EXTRA_DIST += $(counters_scripts) tests/counters/lib.sh
