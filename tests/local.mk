TEST_EXTENSIONS = .sh
LOG_COMPILER = tests/env
SH_LOG_COMPILER = tests/env bash
EXTRA_DIST += tests/lib.sh tests/suite.h tests/leaks.supp tests/races.supp

# Those of TESTS that exercise threads, and so also run under ThreadSanitizer.
THREADED_TESTS =

include tests/protocol/local.mk

include tests/daemon/local.mk

include tests/bus/local.mk

include tests/probes/local.mk

include tests/counters/local.mk

include tests/client/local.mk

include tests/cli/local.mk

include tests/programs/local.mk

include tests/layer/local.mk

include tests/models/local.mk

include tests/fuzz/local.mk

include tests/nvidia/local.mk

include tests/regions/local.mk
