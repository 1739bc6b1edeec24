probe_services += daemon/probes/nvidia/gpucd-probe-nvml@.service
probe_services += daemon/probes/nvidia/gpucd-probe-cupti@.service

pkglibexec_PROGRAMS += daemon/probes/gpucd-probe-nvml
daemon_probes_gpucd_probe_nvml_SOURCES = \
	daemon/probes/nvidia/driver.c daemon/probes/nvidia/driver.h \
	daemon/probes/nvidia/nvml-abi.h \
	daemon/probes/nvidia/nvml-gpm.c \
	daemon/probes/nvidia/nvml-library.c daemon/probes/nvidia/nvml-library.h \
	daemon/probes/nvidia/nvml-main.c \
	daemon/probes/nvidia/nvml-sensors.c \
	daemon/probes/nvidia/nvml-usage.c
daemon_probes_gpucd_probe_nvml_LDADD = $(PROBE_LIBS) -ldl -lm

CUPTI_INCLUDES = $(CUPTI_CPPFLAGS) -I$(top_srcdir)/daemon/probes/nvidia/shim
EXTRA_DIST += daemon/probes/nvidia/shim/string

if HAVE_CUPTI
pkglibexec_PROGRAMS += daemon/probes/gpucd-probe-cupti
daemon_probes_gpucd_probe_cupti_SOURCES = \
	daemon/probes/nvidia/cupti-library.c daemon/probes/nvidia/cupti-library.h \
	daemon/probes/nvidia/cupti-main.c \
	daemon/probes/nvidia/cupti-metrics.c daemon/probes/nvidia/cupti-metrics.h \
	daemon/probes/nvidia/cupti-passes.c daemon/probes/nvidia/cupti-passes.h \
	daemon/probes/nvidia/cupti-sampler.c daemon/probes/nvidia/cupti-sampler.h \
	daemon/probes/nvidia/cupti-stream.c daemon/probes/nvidia/cupti-stream.h \
	daemon/probes/nvidia/driver.c daemon/probes/nvidia/driver.h
daemon_probes_gpucd_probe_cupti_CPPFLAGS = $(AM_CPPFLAGS) $(CUPTI_INCLUDES)
daemon_probes_gpucd_probe_cupti_LDFLAGS = $(CUPTI_LDFLAGS)
daemon_probes_gpucd_probe_cupti_LDADD = counters/libcounters.la $(PROBE_LIBS) -ldl -lm
endif
