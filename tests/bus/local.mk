check_PROGRAMS += tests/bus/bus-caller tests/bus/marker
tests_bus_bus_caller_CFLAGS = $(AM_CFLAGS) $(SYSTEMD_CFLAGS)
tests_bus_bus_caller_LDADD = $(SYSTEMD_LIBS)
tests_bus_marker_LDADD = client/libgpuc.la

bus_tests = \
	tests/bus/backlog.sh \
	tests/bus/introspection.sh \
	tests/bus/methods.sh \
	tests/bus/polkit.sh \
	tests/bus/sessions.sh \
	tests/bus/vulkan.sh \
	tests/service/doctor.sh \
	tests/service/sandbox.sh \
	tests/service/units.sh \
	tests/service/users.sh
TESTS += $(bus_tests)
EXTRA_DIST += $(bus_tests) tests/bus/lib.sh tests/bus/system.conf \
	tests/service/32-bit.sh tests/service/guest.service tests/service/guest.sh
