# shellcheck shell=bash
# Grids over D-Bus.
[[ ${GPUC_MODEL-} ]] || exec with-model mali bash "$0"
# shellcheck source=tests/bus/lib.sh
. "$GPUC_SOURCE/tests/bus/lib.sh"
need_vulkan
need workload
start_bus
# shellcheck disable=SC2119
start_bus_daemon

GPUC_ENABLE=1 workload --frames 0 --sleep-ms 5 --width 128 --corner 64 --labels &
program=$!
start_caller c
open_session c $manager Manager OpenFrames 'uasa{sv}' $program 1 mali.fragment_warps \
	2 regions b 1 capture_interval u 2 >/dev/null
wait_until heard c 'any(.signal == "Regions")'
heard c "map(select(.signal == \"Regions\") | .data[0][]) | all(.[0] == $program and .[4:] ==
	[\"step 0\", 0, 0, \"none\", 128, 64, 64, 64, 2, 1, [[\"mali.fragment_warps\", \"generic\", [256, 0]]]])" ||
	fail "wrong grids: $(grep -m 1 Regions c.json)"
