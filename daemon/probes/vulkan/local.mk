probe_services += daemon/probes/vulkan/gpucd-probe-vulkan@.service

pkglibexec_PROGRAMS += daemon/probes/gpucd-probe-vulkan
daemon_probes_gpucd_probe_vulkan_SOURCES = \
	daemon/probes/vulkan/gpus.c daemon/probes/vulkan/gpus.h \
	daemon/probes/vulkan/loader.c daemon/probes/vulkan/loader.h \
	daemon/probes/vulkan/main.c
daemon_probes_gpucd_probe_vulkan_CFLAGS = $(AM_CFLAGS) $(VULKAN_CFLAGS)
daemon_probes_gpucd_probe_vulkan_LDADD = counters/libcounters.la $(PROBE_LIBS) $(VULKAN_LIBS) -lm
