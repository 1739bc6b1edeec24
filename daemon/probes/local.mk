noinst_LTLIBRARIES += daemon/probes/libprobe.la
daemon_probes_libprobe_la_SOURCES = \
	daemon/probes/channel.c \
	daemon/probes/feed.c \
	daemon/probes/file.c daemon/probes/file.h \
	daemon/probes/grid.c \
	daemon/probes/harness.h \
	daemon/probes/lane.c \
	daemon/probes/power.c daemon/probes/power.h \
	daemon/probes/probe.c daemon/probes/probe.h \
	daemon/probes/process.c daemon/probes/process.h \
	daemon/probes/sysfs.c daemon/probes/sysfs.h
daemon_probes_libprobe_la_LIBADD = -lpthread

# What every probe links.
PROBE_LIBS = daemon/probes/libprobe.la protocol/libprotocol.la

# Each folder adds its probes' units, and names those that read nothing but files.
probe_services =
file_probes =

# The table of sources. For a counter that two of them offer, the earlier wins.
include daemon/probes/drm/local.mk
include daemon/probes/usage/local.mk
include daemon/probes/nvidia/local.mk
include daemon/probes/gpa/local.mk
include daemon/probes/vulkan/local.mk

CLEANFILES += daemon/sources.inc
$(daemon_libcore_la_OBJECTS): daemon/sources.inc
daemon/sources.inc: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for probe in $(probe_services:@.service=); do \
		name=$${probe##*/gpucd-probe-}; \
		case ' $(file_probes) ' in *" $$name "*) files=true ;; *) files=false ;; esac; \
		echo "{ \"$$name\", $$files },"; \
	done > $@
