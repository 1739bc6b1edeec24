DAEMON_TESTS = \
	tests/daemon/test-access \
	tests/daemon/test-formula \
	tests/daemon/test-frames \
	tests/daemon/test-lease \
	tests/daemon/test-load \
	tests/daemon/test-probes \
	tests/daemon/test-scheduler \
	tests/daemon/test-series \
	tests/daemon/test-shares
check_PROGRAMS += $(DAEMON_TESTS) tests/daemon/relay
TESTS += $(DAEMON_TESTS) tests/daemon/kill.sh tests/daemon/service.sh
EXTRA_DIST += tests/daemon/kill.sh tests/daemon/service.sh

check_LTLIBRARIES += tests/daemon/librig.la tests/daemon/suspend.la
tests_daemon_librig_la_SOURCES = tests/daemon/rig.c tests/daemon/rig.h
tests_daemon_librig_la_LIBADD = protocol/libprotocol.la $(CHECK_LIBS)
tests_daemon_suspend_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_daemon_suspend_la_SOURCES = tests/daemon/suspend.c
tests_daemon_relay_SOURCES = tests/daemon/relay.c
tests_daemon_relay_LDADD = protocol/libprotocol.la

tests_daemon_test_formula_SOURCES = tests/daemon/formula.c
tests_daemon_test_formula_LDADD = $(CORE_LIBS) $(CHECK_LIBS)

tests_daemon_test_scheduler_SOURCES = tests/daemon/scheduler.c
tests_daemon_test_scheduler_LDADD = $(CORE_LIBS) $(CHECK_LIBS)

tests_daemon_test_series_SOURCES = tests/daemon/series.c
tests_daemon_test_series_LDADD = $(CORE_LIBS) $(CHECK_LIBS)

tests_daemon_test_shares_SOURCES = tests/daemon/shares.c
tests_daemon_test_shares_LDADD = $(CORE_LIBS) $(CHECK_LIBS)

tests_daemon_test_access_SOURCES = tests/daemon/access.c
tests_daemon_test_access_LDADD = tests/daemon/librig.la

tests_daemon_test_frames_SOURCES = tests/daemon/frames.c
tests_daemon_test_frames_LDADD = tests/daemon/librig.la

tests_daemon_test_lease_SOURCES = tests/daemon/lease.c
tests_daemon_test_lease_LDADD = tests/daemon/librig.la

tests_daemon_test_load_SOURCES = tests/daemon/load.c
tests_daemon_test_load_LDADD = tests/daemon/librig.la

tests_daemon_test_probes_SOURCES = tests/daemon/probes.c
tests_daemon_test_probes_LDADD = tests/daemon/librig.la
