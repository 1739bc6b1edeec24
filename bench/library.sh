#!/bin/bash
# libgpuc's cost to its caller: tests/env bench/library.sh
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"

start_daemon
"$GPUC_BUILD/bench/library"
