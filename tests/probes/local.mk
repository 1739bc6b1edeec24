check_PROGRAMS += tests/probes/harness
TESTS += tests/probes/harness
THREADED_TESTS += tests/probes/harness
tests_probes_harness_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_probes_harness_LDADD = $(PROBE_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/probes/parsers
TESTS += tests/probes/parsers
tests_probes_parsers_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_probes_parsers_LDADD = daemon/probes/drm/libsensors.la daemon/probes/usage/libledger.la \
	$(PROBE_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/probes/power
TESTS += tests/probes/power
tests_probes_power_SOURCES = tests/probes/power.c daemon/probes/vulkan/loader.c
tests_probes_power_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_probes_power_LDADD = $(PROBE_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/probes/rescans
TESTS += tests/probes/rescans
tests_probes_rescans_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_probes_rescans_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=probe_sysroot
tests_probes_rescans_LDADD = daemon/probes/drm/libsensors.la $(PROBE_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/probes/drm-on-stand-in
tests_probes_drm_on_stand_in_SOURCES = tests/probes/stand-in.c
tests_probes_drm_on_stand_in_CFLAGS = $(AM_CFLAGS) $(DRM_CFLAGS)
tests_probes_drm_on_stand_in_LDADD = daemon/probes/drm/libsensors.la $(PROBE_LIBS)

sensor_tests = \
	tests/probes/amdgpu.sh \
	tests/probes/captures.sh \
	tests/probes/devices.sh \
	tests/probes/frames.sh \
	tests/probes/rates.sh \
	tests/probes/sensors.sh \
	tests/probes/sharing.sh \
	tests/probes/sleep.sh \
	tests/probes/usage.sh \
	tests/probes/vulkan.sh
TESTS += $(sensor_tests)
EXTRA_DIST += $(sensor_tests) tests/probes/fixtures.sh
