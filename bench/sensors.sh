# What sensors and use by process cost. The made-up GPU's sensors are links to an attribute of the
# real sysfs, and its /proc is the real one, so the kernel's share is counted. A driver's is not.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"
# shellcheck source=bench/lib.sh
source "$GPUC_SOURCE/bench/lib.sh"
need pgrep
load=$GPUC_BUILD/bench/sensor-load

pci_card 0 bench 1234:0001 hwmon/hwmon0/name=bench power/runtime_status=active
ln -sf /sys/class/net/lo/power/runtime_status "$drm/card0/device/power/runtime_status"
for i in {2..21}; do
	ln -s /sys/class/net/lo/ifindex "$drm/card0/device/hwmon/hwmon0/in${i}_input"
done
rmdir root/proc
ln -s /proc root/proc
start_daemon --sysroot root

reads() { awk '$1 == "syscr:" { print $2 }' "/proc/$1/io"; }

# rate SECONDS COMMAND...: how much the number that it prints grows in a second.
rate() {
	local before start=$EPOCHREALTIME
	before=$("${@:2}")
	sleep "$1"
	awk "BEGIN { printf \"%.1f\", ($("${@:2}") - $before) / ($EPOCHREALTIME - $start) }"
}

stop_clients() {
	kill "${clients[@]}"
	wait "${clients[@]}" || true
	clients=()
}

gpuc sample -c gpu.voltage --period 1ms --count 10000 --json >fast.json
jq -rs 'map(select(.type == "sample")) | "1 ms period: \(length) samples span \((.[-1].timeNs - .[0].timeNs) / 1e6 + 1) ms, " +
	"\(map(select(.timeNs / 1e6 | . != floor)) | length) off the grid, " +
	"\(map(select(.values[].value == null)) | length) without a reading"' fast.json

files=("$drm"/card0/device/hwmon/hwmon0/in*_input)
floor=$("$load" floor "${files[@]}")
relayed=$("$load" relay "${files[@]}")

clients=()
add_client() {
	gpuc sample -c 'hwmon.*' --period 100ms --json >"client-$1.json" &
	clients+=($!)
}

add_client 1
wait_until test -s client-1.json
probe=$(probe_pids drm)
cost=$(rate 10 cpu_ns "$daemon" "$probe")
calculate "20 sensors at 10 Hz: %.3f%% of a core in the daemon and probe" "$cost / 1e7"
calculate "  %.2f times a process that only reads them (%.3f%%)" "$cost / $floor, $floor / 1e7"
calculate "  %.2f times that and another that only passes bytes to a client (%.3f%%)" \
	"$cost / $relayed, $relayed / 1e7"

alone=$(rate 5 reads "$probe")
for i in {2..64}; do add_client "$i"; done
for i in {2..64}; do wait_until test -s "client-$i.json"; done
shared=$(rate 5 reads "$probe")
calculate "Reads a second: %.0f for 1 client, %.0f for 64 (%.2f times)" "$alone, $shared, $shared / $alone"
stop_clients

for descriptors in 4 32; do
	"$load" crowd 2000 $descriptors >"crowd-$descriptors" &
	clients+=($!)
	wait_until test -s "crowd-$descriptors"
	"$load" follow >"usage-$descriptors" &
	clients+=($!)
	wait_until test -s "usage-$descriptors"
	cost=$(rate 16 cpu_ns "$daemon" "$(probe_pids usage)")
	whole=$("$load" reread)
	calculate "2,000 processes of $descriptors descriptors, once a second: %.1f ms of CPU, %.3f of rereading every fdinfo (%.0f ms)" \
		"$cost / 1e6, $cost / $whole, $whole / 1e6"
	stop_clients
done
