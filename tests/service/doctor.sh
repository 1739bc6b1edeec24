#!/bin/bash
# gpuc doctor tries the hardware counters, and names the remedy for each way in which that fails.
# shellcheck source=tests/nvidia/lib.sh
. "$GPUC_SOURCE/tests/nvidia/lib.sh"
use_cupti
start_daemon

says() {
	gpuc doctor >report || true
	grep -Pzq "$1" report
}

wait_until says 'ok +hardware counters: read 1'
echo "ok: counters that work"

touch gpu2/refused
exec {tool}>gpu1/sampler
flock $tool
wait_until says '(?s)is busy\n +close the other profiler.*is unsupported\n[^\n]*# the driver may'
echo "ok: counters that another tool holds, or that the driver refuses"
