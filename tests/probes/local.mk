check_PROGRAMS += tests/probes/harness
TESTS += tests/probes/harness
tests_probes_harness_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_probes_harness_LDADD = $(PROBE_LIBS) $(CHECK_LIBS)
