sysusersdir = $(prefix)/lib/sysusers.d
udevrulesdir = $(prefix)/lib/udev/rules.d
probedropindir = $(systemdsystemunitdir)/gpucd-probe-.service.d

probe_sockets = $(probe_services:@.service=.socket)
probe_templates = $(probe_services:.service=.service.in)

dist_systemdsystemunit_DATA = systemd/gpucd.socket
systemdsystemunit_DATA = systemd/gpucd.service $(probe_services) $(probe_sockets)
dist_probedropin_DATA = systemd/sandbox.conf
dist_sysusers_DATA = systemd/gpucd.conf
dist_udevrules_DATA = systemd/60-gpucd.rules
dist_pkgdata_DATA = systemd/60-gpuc.conf
EXTRA_DIST += systemd/gpucd.service.in systemd/gpucd-probe.socket.in $(probe_templates)
CLEANFILES += $(systemdsystemunit_DATA)

systemd/gpucd.service: systemd/gpucd.service.in Makefile
	$(substitute) && \
		$(SED) -i "s|@probe_sockets[@]|$$(basename -a $(probe_sockets) | xargs)|" $@

$(probe_services): $(probe_templates) Makefile
	$(substitute)

$(probe_sockets): systemd/gpucd-probe.socket.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && probe=$(@F:.socket=) && $(SED) \
		-e "s|@probe[@]|$${probe#gpucd-probe-}|g" -e 's|@pkglibexecdir[@]|$(pkglibexecdir)|g' \
		$(srcdir)/systemd/gpucd-probe.socket.in > $@
