check_LTLIBRARIES += tests/regions/libstub.la
tests_regions_libstub_la_SOURCES = tests/regions/stub.c tests/regions/stub.h
tests_regions_libstub_la_LIBADD = counters/libcounters.la protocol/libprotocol.la -lm

check_PROGRAMS += tests/regions/test-backend tests/regions/test-daemon
tests_regions_test_backend_SOURCES = tests/regions/backend.c
tests_regions_test_backend_LDADD = tests/regions/libstub.la $(CHECK_LIBS)
tests_regions_test_daemon_SOURCES = tests/regions/daemon.c
tests_regions_test_daemon_LDADD = tests/daemon/librig.la

region_tests = tests/regions/bus.sh tests/regions/glmark2.sh tests/regions/grids.sh \
	tests/regions/refusals.sh tests/regions/sharing.sh tests/regions/validation.sh
TESTS += tests/regions/test-backend tests/regions/test-daemon $(region_tests)
EXTRA_DIST += tests/regions/lib.sh $(region_tests)
THREADED_TESTS += tests/regions/grids.sh tests/regions/sharing.sh
