# The pure parts, which tests link too.
noinst_LTLIBRARIES += layer/libpure.la
layer_libpure_la_SOURCES = \
	layer/arena.c layer/arena.h \
	layer/chain.c layer/chain.h \
	layer/frames.c layer/frames.h \
	layer/gpu-clock.c layer/gpu-clock.h \
	layer/map.c layer/map.h \
	layer/outline.c layer/outline.h \
	layer/views.c layer/views.h

# The loader unloads a layer with each instance, but its exit and fork handlers must stay.
layerdir = $(pkglibdir)
layer_LTLIBRARIES = layer/libVkLayer_gpuc.la
layer_libVkLayer_gpuc_la_SOURCES = \
	layer/batch.c layer/batch.h \
	layer/bracket.c layer/bracket.h \
	layer/channel.c layer/channel.h \
	layer/collector.c layer/collector.h \
	layer/command-buffer.c layer/command-buffer.h \
	layer/commands.c \
	layer/device.c layer/device.h \
	layer/features.c layer/features.h \
	layer/feed.c layer/feed.h \
	layer/functions.c layer/functions.h \
	layer/instance.c layer/instance.h \
	layer/lease.c layer/lease.h \
	layer/link.c layer/link.h \
	layer/marks.c \
	layer/pass-commands.c layer/pass-commands.h \
	layer/queries.c layer/queries.h \
	layer/queue.c layer/queue.h \
	layer/readback.c layer/readback.h \
	layer/recording.c layer/recording.h \
	layer/regions.c layer/regions.h \
	layer/render-pass.c layer/render-pass.h \
	layer/report.c layer/report.h \
	layer/results.c \
	layer/submit.c \
	layer/waits.c \
	layer/worker.c layer/worker.h
layer_libVkLayer_gpuc_la_LIBADD = layer/libpure.la counters/libcounters.la protocol/libprotocol.la
layer_libVkLayer_gpuc_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete -Wl,--as-needed \
	-Wl,--version-script=$(srcdir)/layer/layer.sym
EXTRA_layer_libVkLayer_gpuc_la_DEPENDENCIES = layer/layer.sym

layer/chain.lo: layer/structure-sizes.inc
layer/structure-sizes.inc: layer/structure-sizes.awk Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '#include <vulkan/vulkan_core.h>' | \
		$(CC) -E $(CPPFLAGS) $(VULKAN_CFLAGS) - | \
		$(AWK) -f $(srcdir)/layer/structure-sizes.awk > $@

# One manifest for the installation, and one that tests/env finds in the build tree.
layer_manifest = gpuc-$(POINTER_BITS).json
layer_manifestdir = $(datadir)/vulkan/implicit_layer.d
layer_manifest_DATA = layer/$(layer_manifest)
noinst_DATA += share/vulkan/implicit_layer.d/$(layer_manifest)

write_manifest = $(MKDIR_P) $(@D) && $(SED) -e 's|@bits[@]|$(POINTER_BITS)|' \
	-e "s|@library[@]|$$directory/libVkLayer_gpuc.so|" $(srcdir)/layer/manifest.json.in > $@

layer/$(layer_manifest): layer/manifest.json.in Makefile
	$(AM_V_GEN)directory='$(layerdir)' && $(write_manifest)

share/vulkan/implicit_layer.d/$(layer_manifest): layer/manifest.json.in Makefile \
		layer/libVkLayer_gpuc.la
	$(AM_V_GEN)directory='$(abs_builddir)/layer/.libs' && $(write_manifest)

EXTRA_DIST += layer/layer.sym layer/manifest.json.in layer/structure-sizes.awk
CLEANFILES += layer/structure-sizes.inc layer/$(layer_manifest) \
	share/vulkan/implicit_layer.d/$(layer_manifest)
