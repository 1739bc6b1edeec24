noinst_LTLIBRARIES += daemon/bus/libbus.la
daemon_bus_libbus_la_SOURCES = \
	daemon/bus/arguments.c daemon/bus/arguments.h \
	daemon/bus/bus.c daemon/bus/bus.h \
	daemon/bus/caller.c daemon/bus/caller.h \
	daemon/bus/connection.c daemon/bus/connection.h \
	daemon/bus/device.c \
	daemon/bus/encode.c daemon/bus/encode.h \
	daemon/bus/job.c daemon/bus/job.h \
	daemon/bus/manager.c \
	daemon/bus/path.c daemon/bus/path.h \
	daemon/bus/polkit.c daemon/bus/polkit.h \
	daemon/bus/private.h \
	daemon/bus/query.c daemon/bus/query.h \
	daemon/bus/session.c daemon/bus/session.h
daemon_bus_libbus_la_CFLAGS = $(AM_CFLAGS) $(SYSTEMD_CFLAGS) $(UV_CFLAGS)
daemon_bus_libbus_la_LIBADD = $(SYSTEMD_LIBS) $(UV_LIBS)
