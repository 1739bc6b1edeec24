noinst_LTLIBRARIES += daemon/libcore.la
daemon_libcore_la_SOURCES = \
	daemon/access.c daemon/access.h \
	daemon/caller.c daemon/caller.h \
	daemon/catalogue.c daemon/catalogue.h \
	daemon/child.c daemon/child.h \
	daemon/client.c daemon/client.h \
	daemon/connection.c daemon/connection.h \
	daemon/core.c daemon/core.h \
	daemon/counter.c daemon/counter.h \
	daemon/device.c daemon/device.h \
	daemon/feed.c daemon/feed.h \
	daemon/frames.c daemon/frames.h \
	daemon/front.h \
	daemon/grant.c daemon/grant.h \
	daemon/hotplug.c daemon/hotplug.h \
	daemon/lease.c daemon/lease.h \
	daemon/listener.c daemon/listener.h \
	daemon/log.c daemon/log.h \
	daemon/opening.c daemon/opening.h \
	daemon/passes.c daemon/passes.h \
	daemon/per-frame.c daemon/per-frame.h \
	daemon/period.h \
	daemon/plan.c daemon/plan.h \
	daemon/question.c daemon/question.h \
	daemon/readings.c daemon/readings.h \
	daemon/regions.c daemon/regions.h \
	daemon/samples.c daemon/samples.h \
	daemon/scheduler.c daemon/scheduler.h \
	daemon/selection.c daemon/selection.h \
	daemon/sender.c daemon/sender.h \
	daemon/series.c daemon/series.h \
	daemon/session.c daemon/session.h \
	daemon/settings.c daemon/settings.h \
	daemon/source.c daemon/source.h \
	daemon/suggest.c daemon/suggest.h \
	daemon/tally.c daemon/tally.h \
	daemon/tap.c daemon/tap.h \
	daemon/timer.c daemon/timer.h \
	daemon/usage.c daemon/usage.h \
	daemon/user.c daemon/user.h
daemon_libcore_la_CFLAGS = $(AM_CFLAGS) $(INIH_CFLAGS) $(SYSTEMD_CFLAGS) $(UV_CFLAGS)
daemon_libcore_la_LIBADD = $(INIH_LIBS) $(SYSTEMD_LIBS) $(UV_LIBS)

# What tests and benchmarks of the daemon's parts link.
CORE_LIBS = daemon/libcore.la counters/libcounters.la protocol/libprotocol.la

bin_PROGRAMS += daemon/gpucd
daemon_gpucd_SOURCES = \
	daemon/main.c \
	daemon/options.c daemon/options.h
daemon_gpucd_CFLAGS = $(daemon_libcore_la_CFLAGS)
daemon_gpucd_LDADD = daemon/bus/libbus.la $(CORE_LIBS)
