probe_services += daemon/probes/usage/gpucd-probe-usage@.service
file_probes += usage

noinst_LTLIBRARIES += daemon/probes/usage/libledger.la
daemon_probes_usage_libledger_la_SOURCES = \
	daemon/probes/usage/fdinfo.c daemon/probes/usage/fdinfo.h \
	daemon/probes/usage/ledger.c daemon/probes/usage/ledger.h

pkglibexec_PROGRAMS += daemon/probes/gpucd-probe-usage
daemon_probes_gpucd_probe_usage_SOURCES = \
	daemon/probes/usage/clients.c daemon/probes/usage/clients.h \
	daemon/probes/usage/main.c \
	daemon/probes/usage/profiling.c daemon/probes/usage/profiling.h \
	daemon/probes/usage/scan.c daemon/probes/usage/scan.h
daemon_probes_gpucd_probe_usage_LDADD = daemon/probes/drm/libcard.la \
	daemon/probes/usage/libledger.la $(PROBE_LIBS)
