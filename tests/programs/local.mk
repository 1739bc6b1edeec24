shaders = tests/programs/empty.comp tests/programs/triangle.frag tests/programs/triangle.vert
compiled_shaders = tests/programs/empty.comp.inc tests/programs/triangle.frag.inc \
	tests/programs/triangle.vert.inc
EXTRA_DIST += $(shaders)
CLEANFILES += $(compiled_shaders)

if HAVE_WORKLOAD
check_LTLIBRARIES += tests/programs/libworkload.la
check_PROGRAMS += tests/programs/workload
endif
tests_programs_libworkload_la_SOURCES = \
	tests/programs/gpu.c \
	tests/programs/options.c \
	tests/programs/record.c \
	tests/programs/scene.c \
	tests/programs/submit.c \
	tests/programs/window.c \
	tests/programs/workload.h
tests_programs_libworkload_la_LIBADD = counters/libcounters.la protocol/libprotocol.la \
	$(VULKAN_LIBS) $(XCB_LIBS)
tests_programs_workload_LDADD = tests/programs/libworkload.la

tests/programs/scene.lo: $(compiled_shaders)
compile_shader = $(AM_V_GEN)$(MKDIR_P) $(@D) && name=`basename $@ .inc` && $(GLSLANG) --quiet -V \
	--vn `echo $$name | tr . _` -o $@ $(srcdir)/$(@D)/$$name
$(compiled_shaders): $(shaders)
	$(compile_shader)
