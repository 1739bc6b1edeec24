noinst_LTLIBRARIES += counters/libcounters.la
counters_libcounters_la_SOURCES = \
	counters/vulkan-ext.h \
	counters/backend.c counters/backend.h \
	counters/capture.c counters/capture.h \
	counters/lock.h \
	counters/offer.c counters/offer.h \
	counters/rotation.c counters/rotation.h \
	counters/sample.c counters/sampler.h \
	counters/frame-sums.c counters/frame-sums.h \
	counters/amd/amd.c \
	counters/amd/bank.c counters/amd/bank.h \
	counters/amd/chip.c counters/amd/chip.h \
	counters/amd/pass.c counters/amd/pass.h \
	counters/amd/session.c counters/amd/session.h \
	counters/amd/table.c counters/amd/table.h \
	counters/amd/trace.c counters/amd/trace.h \
	counters/arm/arm.c counters/arm/arm.h \
	counters/arm/decode.c \
	counters/arm/layout.c counters/arm/layout.h \
	counters/arm/list.c counters/arm/list.h \
	counters/arm/store.c counters/arm/store.h \
	counters/arm/table.c counters/arm/table.h \
	counters/performance-query/query.c \
	counters/performance-query/list.c counters/performance-query/list.h \
	counters/formula.c counters/formula.h \
	counters/pipeline.c counters/pipeline.h \
	counters/vulkan-device.c counters/vulkan-device.h
