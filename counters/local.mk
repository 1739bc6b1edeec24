noinst_LTLIBRARIES += counters/libcounters.la
counters_libcounters_la_SOURCES = \
	counters/vulkan-ext.h \
	counters/formula.c counters/formula.h \
	counters/pipeline.c counters/pipeline.h \
	counters/vulkan-device.c counters/vulkan-device.h
