# shellcheck shell=bash
# Whatever goes wrong with the sampler is marked, gives no false number, and passes.
# shellcheck source=tests/nvidia/lib.sh
. "$GPUC_SOURCE/tests/nvidia/lib.sh"
use_cupti
start_daemon

exec {tool}>gpu1/sampler
flock $tool
follow bytes 1 memory.read_bytes {tool}>&-
await_status "another tool has the sampler" bytes busy
follow other 2 memory.read_bytes {tool}>&-
await_status "the other GPU works meanwhile" other ok
unfollow
flock --unlock $tool
await_status "the tool has left" bytes ok

touch gpu1/verbose
wait_until has_sample bytes 1 '.values[].status == "failed"'
await_status "a buffer that overflowed is replaced by a larger one" bytes ok

await_status "a sample that two decodes shared is left out" bytes estimated
follow nvlink 1 nvidia.nvlink.read_bytes
await_status "also when no sample is complete" nvlink unsupported
for _ in 1 2 3; do
	await_status "and the others are kept" bytes ok
done
unfollow
rm gpu1/verbose

for fault in overflow silent; do
	touch gpu1/$fault
	await_status "$fault" bytes failed
	rm gpu1/$fault
	await_status "after $fault" bytes ok
done

killed=$(<cupti.pid)
seen=$(wc -l <bytes)
kill -KILL "$killed"
wait_until has_sample bytes $((seen + 1)) '.values[].status != "ok"'
await_status "a killed probe leaves a gap, and is replaced" bytes ok
[[ $(<cupti.pid) != "$killed" ]] || fail "the probe is the same"
expect_never "no false number" bytes 'rate("memory.read_bytes") | . and (near(1) | not)'

touch gpu2/refused
follow other 2 memory.read_bytes
await_status "without privilege" other unsupported
expect_equal "the remedy is logged, once" "$(grep -c 'system service' cupti.log)" 1
