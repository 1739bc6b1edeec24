# Built by default, so that tests/with-model works without `make check`. Never installed.
noinst_LTLIBRARIES += tests/models/libmodel.la
tests_models_libmodel_la_SOURCES = \
	tests/models/choice.c tests/models/choice.h \
	tests/models/gpu.c tests/models/gpu.h \
	tests/models/model.h tests/models/layer.c tests/models/state.c \
	tests/models/commands.c tests/models/queue.c \
	tests/models/amd.h tests/models/chips.c tests/models/work.c tests/models/bank.c \
	tests/models/gpa.c tests/models/gpa-limits.c tests/models/gpa-trace.c \
	tests/models/gpa-session.c tests/models/gpa-session.h \
	tests/models/radv.c tests/models/radv.h tests/models/radv-query.c \
	tests/models/mali.c tests/models/mali.h tests/models/mali-capture.c \
	tests/models/mali-memory.c tests/models/mali-passes.c tests/models/mali-shader.c
tests_models_libmodel_la_CFLAGS = $(AM_CFLAGS) $(VULKAN_CFLAGS) -pthread
tests_models_libmodel_la_LDFLAGS = -module -avoid-version -rpath /nowhere -Wl,-z,nodelete

noinst_PROGRAMS += tests/with-model
tests_with_model_SOURCES = tests/models/with-model.c tests/models/choice.c tests/models/gpu.c
tests_with_model_CFLAGS = $(AM_CFLAGS) $(VULKAN_CFLAGS) -DBUILDDIR='"$(abs_top_builddir)"'
EXTRA_tests_with_model_DEPENDENCIES = tests/models/libmodel.la

if HAVE_WORKLOAD
check_PROGRAMS += tests/models/scenario
endif
tests_models_scenario_SOURCES = \
	tests/models/scenario.c tests/models/scenario.h \
	tests/models/scenario-gpa.c tests/models/scenario-gpa.h tests/models/scenario-gpa-rules.c \
	tests/models/scenario-mali.c tests/models/scenario-radv.c
tests_models_scenario_LDADD = $(VULKAN_LIBS) -lpthread

model_shaders = tests/models/layers.vert tests/models/nothing.frag
compiled_model_shaders = tests/models/layers.vert.inc tests/models/nothing.frag.inc
EXTRA_DIST += $(model_shaders)
CLEANFILES += $(compiled_model_shaders)
tests/models/scenario.$(OBJEXT) tests/models/scenario-mali.$(OBJEXT): $(compiled_shaders) \
	$(compiled_model_shaders)
$(compiled_model_shaders): $(model_shaders)
	$(compile_shader)

model_tests = tests/models/abi.sh tests/models/scenarios.sh tests/models/with-model.sh
TESTS += $(model_tests)
EXTRA_DIST += $(model_tests)
