# shellcheck shell=bash
# Two stand-in GPUs, with NVIDIA's probes as the daemon's only ones. The stand-ins' sources list the
# files in gpu1/ and gpu2/ that steer them.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need jq flock

export STAND_IN_DIR=$scratch STAND_IN_SECOND_CHIP=GA100

mkdir -p root/sys/bus/pci/drivers/nvidia lib probes
ln -s /proc root/proc
for bus in 1 2; do
	mkdir -p gpu$bus/power
	echo active >gpu$bus/power/runtime_status
	ln -s "$scratch/gpu$bus" "root/sys/bus/pci/drivers/nvidia/0000:0$bus:00.0"
done
ln -s "$GPUC_BUILD/tests/nvidia/.libs/stand-in-nvml.so" lib/libnvidia-ml.so.1

# use_probe SOURCE [PRELOAD]: its pid goes to SOURCE.pid, and what it says to SOURCE.log.
use_probe() {
	[[ -x $GPUC_BUILD/daemon/probes/gpucd-probe-$1 ]] || skip "the $1 probe was not built"
	cat >"probes/gpucd-probe-$1" <<-END
		#!/bin/sh
		echo \$\$ >"$scratch/$1.pid"
		export LD_LIBRARY_PATH="$scratch/lib"
		export LD_PRELOAD="${2-}" ASAN_OPTIONS="\$ASAN_OPTIONS:verify_asan_link_order=0"
		exec "$GPUC_BUILD/daemon/probes/gpucd-probe-$1" --sysroot "$scratch/root" 2>>"$scratch/$1.log"
	END
	chmod +x "probes/gpucd-probe-$1"
	export GPUC_PROBE_DIR=$scratch/probes
}

use_cupti() {
	local name
	use_probe cupti "$GPUC_BUILD/tests/nvidia/.libs/shallow-bind.so"
	for name in libcuda.so.1 libcupti.so.{12..19}; do
		ln -s "$GPUC_BUILD/tests/nvidia/.libs/stand-in-cupti.so" "lib/$name"
	done
}

# follow FILE GPU COUNTERS [PERIOD]: streams samples into FILE, and sets $follower to the pid.
follow() {
	: >"$1"
	gpuc sample --json --device "pci-0000:0$2:00.0" -c "$3" --period "${4:-100ms}" >>"$1" &
	follower=$!
}

# unfollow [PID]
# shellcheck disable=SC2120
unfollow() {
	kill "${1:-$follower}"
	wait "${1:-$follower}" || true
}

has_sample() {
	tail -n "+$2" "$1" | jq --exit-status --slurp --raw-input '
		def near(x): . != null and (. / x - 1 | fabs) < 0.001;
		def rate(name): if .values[name].value then .values[name].value / .durationNs else null end;
		[split("\n")[] | fromjson? | select(.type == "sample")] | any('"$3"')' >/dev/null
}

# await WHAT FILE FILTER: a sample that has yet to come passes the jq filter. That may use
# rate(NAME), which is for each nanosecond, and near(X).
await() {
	wait_until has_sample "$2" $(($(wc -l <"$2") + 1)) "$3"
	echo "ok: $1"
}

# expect_never WHAT FILE FILTER: no sample so far passes it.
expect_never() {
	local status=0
	has_sample "$2" 1 "$3" || status=$?
	expect_equal "$1" $status 1
}

# await_status WHAT FILE STATUS: all its values have that status.
await_status() {
	await "$1" "$2" "all(.values[]; .status == \"$3\")"
}

sampler_is_free() {
	flock --nonblock "gpu$1/sampler" true
}
