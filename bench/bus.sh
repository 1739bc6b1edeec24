#!/bin/bash
# What streams of frames cost on a private dbus-daemon, as a share of one core.
#
# DURATION (5) is the seconds that each stream runs.
# shellcheck source=tests/bus/lib.sh
. "$GPUC_SOURCE/tests/bus/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"
duration=${DURATION:-5}

# stream FPS SESSIONS [GLOB]
stream() {
	local daemon_before bus_before session values
	rm -f reader.*
	start_caller reader
	for ((session = 0; session < $2; session++)); do
		open_session reader $manager Manager OpenFrames 'uasa{sv}' 0 $(($# - 2)) "${@:3}" 0
	done >/dev/null
	start_program marker "$1" 0.5
	wait_until grep -q '"Frames"' reader.json
	values=$(grep -m 1 '"Frames"' reader.json | jq '.data[0][0][17] | length')
	daemon_before=$(cpu_ns $daemon) bus_before=$(cpu_ns $bus)
	sleep "$duration"
	awk -v what="$1 fps, $2 x $values values" -v seconds="$duration" \
		-v daemon=$(($(cpu_ns $daemon) - daemon_before)) -v bus=$(($(cpu_ns $bus) - bus_before)) \
		'BEGIN { printf "%-34s gpucd %5.2f%% of a core, the bus %5.2f%%\n",
			what, daemon / seconds / 1e7, bus / seconds / 1e7 }'
	kill $program $caller
	! grep -q '"Lost"' reader.json || fail "frames were lost"
}

add_card 1
for sensor in {10..25}; do
	echo 50000 >"sysroot/sys/class/drm/card1/device/hwmon/hwmon0/temp${sensor}_input"
done
start_bus
start_bus_daemon --sysroot sysroot

stream 1000 1
stream 1000 1 '*temperature.[12]?'
stream 10000 1
stream 1000 10
kill "$daemon"
wait "$daemon"
