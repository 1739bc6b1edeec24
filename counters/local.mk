noinst_LTLIBRARIES += counters/libcounters.la
counters_libcounters_la_SOURCES = \
	counters/pipeline.c counters/pipeline.h
