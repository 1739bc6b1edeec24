sysusersdir = $(prefix)/lib/sysusers.d
udevrulesdir = $(prefix)/lib/udev/rules.d
probedropindir = $(systemdsystemunitdir)/gpucd-probe-.service.d

probe_sockets = \
	systemd/gpucd-probe-cupti.socket \
	systemd/gpucd-probe-drm.socket \
	systemd/gpucd-probe-gpa.socket \
	systemd/gpucd-probe-nvml.socket \
	systemd/gpucd-probe-usage.socket \
	systemd/gpucd-probe-vulkan.socket
services = systemd/gpucd.service $(probe_sockets:.socket=@.service)
service_templates = $(services:.service=.service.in)

dist_systemdsystemunit_DATA = systemd/gpucd.socket
systemdsystemunit_DATA = $(services) $(probe_sockets)
dist_probedropin_DATA = systemd/sandbox.conf
dist_sysusers_DATA = systemd/gpucd.conf
dist_udevrules_DATA = systemd/60-gpucd.rules
dist_pkgdata_DATA = systemd/60-gpuc.conf
EXTRA_DIST += $(service_templates) systemd/gpucd-probe.socket.in
CLEANFILES += $(systemdsystemunit_DATA)

$(services): $(service_templates) Makefile
	$(substitute)

$(probe_sockets): systemd/gpucd-probe.socket.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && probe=$(@F:.socket=) && $(SED) \
		-e "s|@probe[@]|$${probe##*-}|g" -e 's|@pkglibexecdir[@]|$(pkglibexecdir)|g' \
		$(srcdir)/systemd/gpucd-probe.socket.in > $@
