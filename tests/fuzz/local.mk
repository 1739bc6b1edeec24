# libFuzzer targets, which scripts/fuzz builds and runs. tests/fuzz/seeds/NAME holds first inputs.
FUZZ_TARGETS =
LIBFUZZER = -fsanitize=fuzzer
EXTRA_DIST += tests/fuzz/fuzz.h tests/fuzz/seeds

if FUZZERS
FUZZ_TARGETS += tests/fuzz/fuzz-amd-raw
FUZZ_TARGETS += tests/fuzz/fuzz-amd-trace
FUZZ_TARGETS += tests/fuzz/fuzz-core
FUZZ_TARGETS += tests/fuzz/fuzz-fdinfo
FUZZ_TARGETS += tests/fuzz/fuzz-formula
FUZZ_TARGETS += tests/fuzz/fuzz-message
FUZZ_TARGETS += tests/fuzz/fuzz-options
FUZZ_TARGETS += tests/fuzz/fuzz-recording
FUZZ_TARGETS += tests/fuzz/fuzz-regions
FUZZ_TARGETS += tests/fuzz/fuzz-settings
FUZZ_TARGETS += tests/fuzz/fuzz-sysfs
endif

check_PROGRAMS += $(FUZZ_TARGETS)
fuzzers: $(FUZZ_TARGETS)
.PHONY: fuzzers

tests_fuzz_fuzz_core_SOURCES = tests/fuzz/core.c
tests_fuzz_fuzz_core_LDADD = $(CORE_LIBS)
tests_fuzz_fuzz_core_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_formula_SOURCES = tests/fuzz/formula.c
tests_fuzz_fuzz_formula_LDADD = $(CORE_LIBS)
tests_fuzz_fuzz_formula_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_message_SOURCES = tests/fuzz/message.c
tests_fuzz_fuzz_message_LDADD = $(CORE_LIBS)
tests_fuzz_fuzz_message_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_options_SOURCES = tests/fuzz/options.c
tests_fuzz_fuzz_options_LDADD = cli/libcli.la
tests_fuzz_fuzz_options_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_recording_SOURCES = tests/fuzz/recording.c
tests_fuzz_fuzz_recording_LDADD = cli/libcli.la
tests_fuzz_fuzz_recording_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_settings_SOURCES = tests/fuzz/settings.c
tests_fuzz_fuzz_settings_LDADD = $(CORE_LIBS)
tests_fuzz_fuzz_settings_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_fdinfo_SOURCES = tests/fuzz/fdinfo.c
tests_fuzz_fuzz_fdinfo_LDADD = daemon/probes/usage/libledger.la $(PROBE_LIBS)
tests_fuzz_fuzz_fdinfo_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_sysfs_SOURCES = tests/fuzz/sysfs.c
tests_fuzz_fuzz_sysfs_LDADD = daemon/probes/drm/libsensors.la $(PROBE_LIBS)
tests_fuzz_fuzz_sysfs_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_amd_raw_SOURCES = tests/fuzz/amd-raw.c
tests_fuzz_fuzz_amd_raw_LDADD = counters/libcounters.la protocol/libprotocol.la -lm
tests_fuzz_fuzz_amd_raw_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_amd_trace_SOURCES = tests/fuzz/amd-trace.c
tests_fuzz_fuzz_amd_trace_LDADD = counters/libcounters.la protocol/libprotocol.la -lm
tests_fuzz_fuzz_amd_trace_LDFLAGS = $(LIBFUZZER)

tests_fuzz_fuzz_regions_SOURCES = tests/fuzz/regions.c
tests_fuzz_fuzz_regions_LDADD = tests/regions/libstub.la
tests_fuzz_fuzz_regions_LDFLAGS = $(LIBFUZZER)
