probe_services += daemon/probes/drm/gpucd-probe-drm@.service
file_probes += drm

# The usage probe finds the same GPUs.
noinst_LTLIBRARIES += daemon/probes/drm/libcard.la
daemon_probes_drm_libcard_la_SOURCES = \
	daemon/probes/drm/card.c daemon/probes/drm/card.h \
	daemon/probes/drm/guard.c daemon/probes/drm/guard.h

# All of the probe, so that tests can link it to a stand-in for the kernel.
noinst_LTLIBRARIES += daemon/probes/drm/libsensors.la
daemon_probes_drm_libsensors_la_SOURCES = \
	daemon/probes/drm/amd.c \
	daemon/probes/drm/amd-ioctl.c daemon/probes/drm/amd-ioctl.h \
	daemon/probes/drm/amd-metrics.c daemon/probes/drm/amd-metrics.h \
	daemon/probes/drm/format.c daemon/probes/drm/format.h \
	daemon/probes/drm/hwmon.c \
	daemon/probes/drm/intel.c \
	daemon/probes/drm/main.c \
	daemon/probes/drm/name.c \
	daemon/probes/drm/sensor.c daemon/probes/drm/sensor.h \
	daemon/probes/drm/sensors.c daemon/probes/drm/sensors.h \
	daemon/probes/drm/soc.c
daemon_probes_drm_libsensors_la_CFLAGS = $(AM_CFLAGS) $(DRM_CFLAGS)
daemon_probes_drm_libsensors_la_LIBADD = daemon/probes/drm/libcard.la $(DRM_LIBS) -lm

pkglibexec_PROGRAMS += daemon/probes/gpucd-probe-drm
daemon_probes_gpucd_probe_drm_SOURCES =
daemon_probes_gpucd_probe_drm_LDADD = daemon/probes/drm/libsensors.la $(PROBE_LIBS)
