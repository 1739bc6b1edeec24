client_test_programs = tests/client/frame-test tests/client/session-test
client_test_scripts = \
	tests/client/commands.sh \
	tests/client/doctor.sh \
	tests/client/help.sh \
	tests/client/library.sh \
	tests/client/metrics.sh \
	tests/client/prometheus.sh \
	tests/client/run.sh \
	tests/client/top.sh \
	tests/client/transient.sh

check_PROGRAMS += $(client_test_programs)
TESTS += $(client_test_programs) $(client_test_scripts)
EXTRA_DIST += $(client_test_scripts) tests/client/machine.sh

tests_client_frame_test_SOURCES = tests/client/frame-test.c
tests_client_frame_test_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_client_frame_test_LDADD = client/libgpuc.la $(CHECK_LIBS)

tests_client_session_test_SOURCES = tests/client/session-test.c
tests_client_session_test_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_client_session_test_LDADD = client/libgpuc.la $(CHECK_LIBS)

check_PROGRAMS += tests/client/vulkan-marks
tests_client_vulkan_marks_SOURCES = tests/client/vulkan-marks.c
tests_client_vulkan_marks_CFLAGS = $(AM_CFLAGS) $(VULKAN_CFLAGS)
tests_client_vulkan_marks_LDADD = client/libgpuc.la $(VULKAN_LIBS)
