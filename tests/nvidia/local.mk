STAND_IN_LDFLAGS = -module -avoid-version -rpath /nowhere

check_LTLIBRARIES += tests/nvidia/stand-in-nvml.la
tests_nvidia_stand_in_nvml_la_SOURCES = tests/nvidia/stand-in-nvml.c tests/nvidia/stand-in.h
tests_nvidia_stand_in_nvml_la_LDFLAGS = $(STAND_IN_LDFLAGS)

if HAVE_CUPTI
check_LTLIBRARIES += tests/nvidia/stand-in-cupti.la
tests_nvidia_stand_in_cupti_la_SOURCES = tests/nvidia/stand-in-cupti.c tests/nvidia/work.h
tests_nvidia_stand_in_cupti_la_CPPFLAGS = $(AM_CPPFLAGS) $(CUPTI_INCLUDES) \
	-DREAL_CUPTI='"$(CUPTI_LIBRARY_PREFIX)libcupti.so"'
tests_nvidia_stand_in_cupti_la_LDFLAGS = $(STAND_IN_LDFLAGS)
tests_nvidia_stand_in_cupti_la_LIBADD = -ldl

check_LTLIBRARIES += tests/nvidia/shallow-bind.la
tests_nvidia_shallow_bind_la_LDFLAGS = $(STAND_IN_LDFLAGS)
tests_nvidia_shallow_bind_la_LIBADD = -ldl

check_PROGRAMS += tests/nvidia/steps
tests_nvidia_steps_LDADD = client/libgpuc.la
endif

NVIDIA_TESTS = \
	tests/nvidia/cupti.sh \
	tests/nvidia/cupti-faults.sh \
	tests/nvidia/cupti-frames.sh \
	tests/nvidia/cupti-passes.sh \
	tests/nvidia/discovery.sh \
	tests/nvidia/nvml.sh
TESTS += $(NVIDIA_TESTS)
EXTRA_DIST += $(NVIDIA_TESTS) tests/nvidia/lib.sh client/examples/steps.cu
THREADED_TESTS += tests/nvidia/nvml.sh
