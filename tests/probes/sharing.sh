# However many clients and counters want it, a file is read once a tick. A second read of a Steam
# Deck's table can be all zeros.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"

pci_card 0 amdgpu 1002:163F
metrics table 128 2 2 28:2=12 42:2=688
table=$drm/card0/device/gpu_metrics
mkfifo $table
# shellcheck disable=SC2094
while :; do
	{
		echo >>reads
		mkfifo next-pipe && mv next-pipe $table
		cat table || true
	} >$table
done &
start_daemon --sysroot root

centiseconds() { tr -d . </proc/uptime | awk '{ print $1 + 0 }'; }
for i in {1..8}; do
	gpuc sample -c 'amd.metrics.*_power' --period 100ms --json >"client-$i.json" &
done
for i in {1..8}; do
	wait_until has_line "client-$i.json" 'plain["amd.metrics.average_cpu_power"] == 0.688'
done

start=$(centiseconds) before=$(wc -l <reads)
has_read_more() { (($(wc -l <reads) >= before + 10)); }
wait_until has_read_more
reads=$(($(wc -l <reads) - before))
ticks=$((($(centiseconds) - start) / 10 + 3))
((reads <= ticks)) || fail "$reads reads in at most $ticks ticks"
echo "ok: one read a tick"
