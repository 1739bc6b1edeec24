cli_gpuc_metrics_SOURCES = \
	cli/metrics/histograms.c cli/metrics/histograms.h \
	cli/metrics/metrics.c \
	cli/metrics/page.c cli/metrics/page.h \
	cli/metrics/server.c cli/metrics/server.h
cli_gpuc_metrics_CFLAGS = $(AM_CFLAGS) $(MICROHTTPD_CFLAGS)
cli_gpuc_metrics_LDADD = cli/libcli.la $(MICROHTTPD_LIBS)

if HAVE_MICROHTTPD
pkglibexec_PROGRAMS += cli/gpuc-metrics
metricsunitdir = $(systemdsystemunitdir)
metricsunit_DATA = cli/metrics/gpuc-metrics.service
metricsdatadir = $(pkgdatadir)
metricsdata_DATA = cli/metrics/grafana-dashboard.json cli/metrics/prometheus.yml
endif

cli/metrics/gpuc-metrics.service: cli/metrics/gpuc-metrics.service.in Makefile
	$(substitute)

CLEANFILES += cli/metrics/gpuc-metrics.service
EXTRA_DIST += \
	cli/metrics/gpuc-metrics.service.in \
	cli/metrics/grafana-dashboard.json \
	cli/metrics/prometheus.yml
