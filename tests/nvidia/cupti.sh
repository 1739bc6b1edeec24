# shellcheck shell=bash
# The CUPTI probe, through the daemon, against a stand-in for the sampler: names, units and sharing.
# shellcheck source=tests/nvidia/lib.sh
. "$GPUC_SOURCE/tests/nvidia/lib.sh"
use_cupti
CUDA_VISIBLE_DEVICES='' start_daemon

gpuc counters --json --device 0 >counters.json
expect_json "the listed counters" counters.json '.[0] | map(select(.source == "cupti") | { (.name): .unit }) | add |
	.["memory.read_bytes"] == "bytes" and .["nvidia.sm.busy"] == "percentage" and
	.["nvidia.sm.active_cycles"] == "cycles" and length == 18'
[[ ! -e gpu1/sampler ]] || fail "listing took the sampler"

follow first 1 'memory.*,nvidia.sm.busy,nvidia.nvlink.read_bytes' 10ms
first=$follower
await "sums and means, beside a unit that is absent" first '(rate("memory.read_bytes") | near(1)) and
	(.values | .["memory.read_bytes"].status == "ok" and (.["nvidia.sm.busy"].value | near(80)) and
	.["nvidia.nvlink.read_bytes"].status == "unsupported")'
follow second 1 memory.write_bytes 30ms
await "a second client" second 'rate("memory.write_bytes") | near(1)'
unfollow
await "leaves the first undisturbed" first 'rate("memory.read_bytes") | near(1)'
expect_equal "counters that fit together are one pass" "$(grep -c Start gpu1/calls)" 1
unfollow $first
wait_until sampler_is_free 1
echo "ok: the hardware is released"

follow fine 1 nvidia.l1.hit_rate 100us
await "a derived counter at 100 us" fine \
	'.durationNs == 100000 and (.values["nvidia.l1.hit_rate"].value | near(75))'
unfollow

follow all 1 'nvidia.*' 10ms
await "its operands share a pass, among all the rest" all '.values["nvidia.l1.hit_rate"].status == "ok"'
unfollow

follow old 2 memory.read_bytes
await "another GPU, whose sampler has no timer" old 'rate("memory.read_bytes") | near(0.5)'
unfollow

raw=(dram__bytes.sum dram__bytes.sum.per_second gpc__cycles_elapsed.avg.per_second
	sm__cycles_active.max l1tex__t_sector_hit_rate.pct fe_a.triagecompute.gr__dispatch_count.sum)
follow raw 1 "$(printf 'nvidia.raw.%s,' "${raw[@]}" | sed 's/,$//')"
await "any metric by its own name" raw '[.values[] | [.unit, .status]] == [["bytes", "ok"],
	["bytes_per_second", "ok"], ["hertz", "ok"], ["cycles", "estimated"],
	["percentage", "estimated"], ["generic", "ok"]] and
	(rate("nvidia.raw.dram__bytes.sum") | near(1)) and
	(.values["nvidia.raw.l1tex__t_sector_hit_rate.pct"].value | near(80))'
unfollow
expect_refusal "an unknown metric" "not a metric" gpuc sample -c nvidia.raw.dram__bites.sum
expect_refusal "a metric without its ending" "such as .sum" gpuc sample -c nvidia.raw.dram__bytes
expect_refusal "a metric of two passes" "several passes" \
	gpuc sample -c nvidia.raw.lts__t_sector_hit_rate.pct

unfollow "$daemon"
STAND_IN_SECOND_CHIP=GB202 start_daemon
follow new 2 'memory.*'
await "a chip that has other names for them" new 'rate("memory.read_bytes") | near(0.5)'
expect_refusal "what it lacks is not offered" "nvidia.nvlink" \
	gpuc sample --device 1 -c nvidia.nvlink.read_bytes
expect_equal "the probe has no complaint" "$(<cupti.log)" ""
