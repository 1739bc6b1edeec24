# shellcheck shell=bash
# Clients whose counters exclude each other take turns, and one that fits every pass is in each.
# shellcheck source=tests/nvidia/lib.sh
. "$GPUC_SOURCE/tests/nvidia/lib.sh"
use_cupti
start_daemon

follow instructions 1 nvidia.sm.instructions,memory.read_bytes
follow warps 1 nvidia.sm.warps,memory.read_bytes
pipe=nvidia.raw.sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed
follow fma 1 $pipe,memory.read_bytes

for client in instructions warps fma; do
	wait_until has_sample $client 1 'all(.values[]; .status == "ok")'
	echo "ok: $client is served"
done
await "a counter out of its turn has no number" instructions '.values |
	.["memory.read_bytes"].status == "ok" and .["nvidia.sm.instructions"].status == "not_scheduled"'

expect_never "no wrong count" warps 'rate("nvidia.sm.warps") | . and (near(1) | not)'
expect_never "no wrong mean" fma '.values["'$pipe'"].value | . and (near(80) | not)'
wait_until has_sample warps 1 '.values["memory.read_bytes"] | .status == "estimated" and .coverage < 1'
echo "ok: a sample across a change of pass is a right estimate"
