#!/bin/bash
# gpuc doctor tells a working machine from a broken one.
# shellcheck source=tests/client/machine.sh
. "$GPUC_SOURCE/tests/client/machine.sh"
export XDG_CONFIG_HOME=$scratch/config

# expect_finding STATUS PATTERN
expect_finding() {
	local status=0
	gpuc doctor >report || status=$?
	grep -E "$2" report || fail "no '$2' in: $(<report)"
	expect_equal "its status" $status "$1"
}

expect_finding 1 "FAIL +gpucd is not running at $GPUC_SOCKET"
start_daemon --sysroot root
expect_finding 0 'ok +sensors: read [0-9]+$'
expect_finding 0 'note +sensors: read 0 of .* is asleep'
GPUC_DISABLE=1 expect_finding 0 'unset GPUC_DISABLE'

manifest=config/vulkan/implicit_layer.d/gpuc-$(getconf LONG_BIT).json
put . "$manifest={\"layer\":{\"library_path\":\"/nowhere.so\"}}"
expect_finding 1 'FAIL .* does not load: /nowhere.so'
put . "$manifest={"
expect_finding 1 'FAIL .* is damaged'
