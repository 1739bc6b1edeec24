layer_unit_tests = \
	tests/layer/containers \
	tests/layer/delimiters \
	tests/layer/gpu-clock \
	tests/layer/outbox \
	tests/layer/outline
check_PROGRAMS += $(layer_unit_tests)
LAYER_TEST_LIBS = layer/libpure.la protocol/libprotocol.la $(CHECK_LIBS) -lm
tests_layer_containers_LDADD = $(LAYER_TEST_LIBS)
tests_layer_delimiters_LDADD = $(LAYER_TEST_LIBS)
tests_layer_gpu_clock_LDADD = $(LAYER_TEST_LIBS)
tests_layer_outbox_LDADD = $(LAYER_TEST_LIBS)
tests_layer_outline_LDADD = $(LAYER_TEST_LIBS)

THREADED_TESTS += tests/layer/containers

check_LTLIBRARIES += tests/layer/count-allocations.la tests/layer/scripted-gpu.la
tests_layer_count_allocations_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_layer_scripted_gpu_la_LDFLAGS = -module -avoid-version -rpath /nowhere

layer_shell_tests = \
	tests/layer/backlog.sh \
	tests/layer/frames.sh \
	tests/layer/hardware-counters.sh \
	tests/layer/odd-gpus.sh \
	tests/layer/lifetime.sh \
	tests/layer/programs.sh \
	tests/layer/statistics.sh \
	tests/layer/steady.sh
TESTS += $(layer_unit_tests) $(layer_shell_tests)
EXTRA_DIST += tests/layer/lib.sh $(layer_shell_tests)
