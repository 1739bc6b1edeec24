probe_services += daemon/probes/gpa/gpucd-probe-gpa@.service

pkglibexec_PROGRAMS += daemon/probes/gpucd-probe-gpa
daemon_probes_gpucd_probe_gpa_SOURCES = \
	daemon/probes/gpa/main.c \
	daemon/probes/gpa/queue.c daemon/probes/gpa/queue.h \
	daemon/probes/gpa/sampler.c daemon/probes/gpa/sampler.h \
	daemon/probes/gpa/schedule.c daemon/probes/gpa/schedule.h \
	daemon/probes/vulkan/gpus.c \
	daemon/probes/vulkan/loader.c
daemon_probes_gpucd_probe_gpa_CFLAGS = $(AM_CFLAGS) $(VULKAN_CFLAGS) $(AMDGPU_CFLAGS)
daemon_probes_gpucd_probe_gpa_LDADD = counters/libcounters.la $(PROBE_LIBS) $(VULKAN_LIBS) \
	$(AMDGPU_LIBS) -lm
