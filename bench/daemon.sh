# shellcheck shell=bash
# The daemon's cost and delay beside one write a client, which is the floor, and beside Performance
# Co-Pilot's pmcd. Then its throughput, its memory and allocations, and what it does when idle.
# shellcheck source=tests/bus/lib.sh
. "$GPUC_SOURCE/tests/bus/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"

# deliver SERVER CLIENTS FRAMES RATE LATENCY VALUES
deliver() {
	read -r cpu rate median p99 lost < <(delivery "$@")
}

idle() {
	sleep 2
	local before
	before=$(status_of "$daemon" voluntary_ctxt_switches)
	sleep 5
	echo "idle $1: $(status_of "$daemon" VmRSS) kB resident, $(status_of "$daemon" RssAnon) kB of it private," \
		"$(($(status_of "$daemon" voluntary_ctxt_switches) - before)) wake-ups in 5 s," \
		"$(wc -w <"/proc/$daemon/task/$daemon/children") probes," \
		"$(find "/proc/$daemon/fd" -lname '/dev/dri/*' -o -lname '/dev/nvidia*' | wc -l) open devices"
}

measure_pmcd() {
	local programs agent
	hash pmcd pmcd-clients 2>/dev/null || return 0
	programs=$(dirname "$(command -v pmcd)")
	agent=$programs/../pmdas/sample
	echo "sampledso 30 dso sample_init $agent/pmda_sample.so" >pmcd.conf
	printf 'root {\n\tsample\n}\n' | cat - "$agent/pmns" | sed 's/SAMPLE:/30:/' >pmns
	PMCD_LOCAL=1 PCP_RUN_DIR=$scratch PCP_BINADM_DIR=$programs pmcd -f -A -c pmcd.conf -n pmns \
		-l "$scratch/pmcd.log" -p $((20000 + RANDOM % 10000)) -s "$scratch/pmcd.socket" -U "$(id -un)" &
	wait_until test -S pmcd.socket
	pmcd=$(pmcd-clients $! "$scratch/pmcd.socket" 64 300 100)
	kill $!
	echo "  pmcd: $pmcd us"
}

start_daemon
gpuc devices >/dev/null 2>&1
idle 'at first'

echo 'one client, unbatched, 1,000 frames a second:'
deliver 0 1 3000 1000 0 0
floor_median=$median floor_p99=$p99
echo "  a bare socket: median $median us, p99 $p99 us"
deliver "$daemon" 1 3000 1000 0 0
echo "  gpucd: median $median us ($(ratio "$median" "$floor_median")x)," \
	"p99 $p99 us ($(ratio "$p99" "$floor_p99")x)"

echo 'server CPU for one delivery of 16 values, 64 clients, 100 a second:'
pmcd=
measure_pmcd
deliver 0 64 300 100 0 16
floor=$cpu
echo "  one write a client: $floor us"
for latency in 0 50; do
	deliver "$daemon" 64 300 100 "$latency" 16
	echo "  gpucd, latency $latency ms: $cpu us, $(ratio "$cpu" "$floor") of that floor" \
		"${pmcd:+and $(ratio "$cpu" "$pmcd") of pmcd}"
done

echo 'throughput, default batching:'
for shape in '100 0' '1000 0' '100 16' '100 160'; do
	read -r clients values <<<"$shape"
	deliver "$daemon" "$clients" $((5000000 / clients / (1 + values / 16))) 0 50 "$values"
	echo "  $clients clients, $values values: $rate deliveries a second, $cpu us of daemon CPU each," \
		"$lost lost"
done

for frames in 1000000 10000000; do
	deliver "$daemon" 1 "$frames" 0 50 16
	echo "after $frames frames to one client: $(status_of "$daemon" RssAnon) kB private, $lost lost"
done
idle 'afterwards'
kill "$daemon"
wait "$daemon"

mkdir -p empty/{sys,proc}
for frames in 10000 1000000; do
	rm -f "$GPUC_SOCKET"
	"${counting[@]}" gpucd --socket "$GPUC_SOCKET" --bus none --sysroot empty 2>daemon.counts &
	wait_until test -S "$GPUC_SOCKET"
	"${counting[@]}" delivery $! 1 "$frames" 0 50 16 >/dev/null 2>client.counts
	kill $!
	wait $!
	echo "allocations for $frames frames, from start to exit:" \
		"$(allocations_in daemon.counts) in gpucd, $(allocations_in client.counts) in the client and sender"
done

start_bus
start_bus_daemon --config /dev/null
busctl call $name $manager $name.Manager ListDevices >/dev/null
idle 'on the bus'
kill "$daemon"
wait "$daemon"

scheduler
