# shellcheck shell=bash
# How long a single request takes through the library, D-Bus and the command line, while another
# client samples. The machines are made up, of a usual size and of ten times that.
# shellcheck source=tests/bus/lib.sh
. "$GPUC_SOURCE/tests/bus/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"

# time_machine GPUS SENSORS
time_machine() {
	local gpu sensor folder
	echo "$1 GPUs of $2 sensors:"
	for ((gpu = 1; gpu <= $1; gpu++)); do
		folder=sysroot/sys/class/drm/card$((gpu % 10))/device/hwmon/hwmon0
		[[ -d $folder ]] || add_card $((gpu % 10))
		for ((sensor = 0; sensor < $2; sensor++)); do
			echo 900 >"$folder/in${sensor}_input"
		done
	done
	start_bus_daemon --sysroot sysroot
	sample_beside '*voltage*'
	requests
	bus-calls $card
	time_commands 'the floor' /bin/true 'gpuc devices' 'gpuc counters' \
		'gpuc sample --count 1 -c *voltage*' 'gpuc run -- /bin/true'
	kill "$sampler" "$daemon"
	wait "$sampler" "$daemon" || true
}

start_bus
time_machine 1 10
time_machine 10 100
