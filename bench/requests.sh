# shellcheck shell=bash
# How long a single request takes through the library, D-Bus and the command line, while another
# client samples. The machines are made up, of a usual size and of ten times that. With an NVIDIA
# GPU, one reading of it is also timed beside nvidia-smi's.
# shellcheck source=tests/bus/lib.sh
. "$GPUC_SOURCE/tests/bus/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"
rounds=41

# time_commands WHAT COMMAND...: medians, from start to exit. Ratios are to the first, which is WHAT.
time_commands() {
	local what=$1 round i start words median first=
	shift
	rm -f ./*.times
	for ((round = 0; round < rounds; round++)); do
		for ((i = 1; i <= $#; i++)); do
			read -ra words <<<"${!i}"
			start=${EPOCHREALTIME/./}
			"${words[@]}" >/dev/null 2>errors || fail "${!i}: $(<errors)"
			echo $((${EPOCHREALTIME/./} - start)) >>"$i.times"
		done
	done
	for ((i = 1; i <= $#; i++)); do
		median=$(sort -n "$i.times" | sed -n "$((rounds / 2 + 1))p")
		: "${first:=$median}"
		printf '  %-28.28s %s\n' "${!i}" \
			"$(calculate "%8.3f ms %6.2f of $what" "$median / 1000, $median / $first")"
	done
}

# sample_beside COUNTERS
sample_beside() {
	rm -f beside
	gpuc sample --json --period 100ms -c "$1" >beside &
	sampler=$!
	wait_until test -s beside
}

stop() {
	kill "$sampler" "$daemon"
	wait "$sampler" "$daemon" || true
}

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
	stop
}

if command -v nvidia-smi >/dev/null; then
	sensors=gpu.busy,gpu.power,gpu.temperature,gpu.clock,memory.used
	fields=utilization.gpu,power.draw,temperature.gpu,clocks.gr,memory.used
	nvidia-smi --query-gpu=name --format=csv,noheader
	start_daemon
	sample_beside $sensors
	time_commands nvidia-smi "nvidia-smi --format=csv,noheader --query-gpu=$fields" \
		"gpuc sample --count 1 -c $sensors" /bin/true
	stop
fi

start_bus
time_machine 1 10
time_machine 10 100
