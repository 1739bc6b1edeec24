# shellcheck shell=bash
# Hardware counters for each frame, through the layer, on every model.
# shellcheck source=tests/counters/lib.sh
. "$GPUC_SOURCE/tests/counters/lib.sh" navi21 navi31 navi48 radv

start_daemon --bus none

if [[ $model == radv ]]; then
	all='vulkan.*' waves=vulkan.waves
	expected='{"vulkan.waves": 6, "vulkan.valu_instructions": 240, "vulkan.l0_cache_hit_ratio": 75,
		"memory.read_bytes": 8192, "vulkan.vram_write_size": 8192}'
else
	all='amd.*' waves=amd.waves
	expected='{"amd.waves": 6, "amd.valu_insts": 240, "amd.prims_in": 2, "amd.l0_hit_rate": 75,
		"amd.valu_insts_per_wave": 40, "amd.early_z_reject_rate": 25,
		"memory.read_bytes": 8192, "memory.write_bytes": 8192}'
fi

gpuc counters --json >list
expect_json "counters are listed with units before any program runs" list \
	'.[0] | any(.name == "memory.read_bytes" and .unit == "bytes")
	and any(.name | test("l2_.*hit_rat")) and all(select(.name | test("hit_rat")).unit == "percentage")'

record "$all,memory.*_bytes" --frames 60 --submits 2 --threads 2 --in-flight 2 --copy 4096 --dispatches 2
expect_json "every number is exact, and each counter has one" frames \
	". as \$frames | $expected | to_entries | all(. as \$want
	| [\$frames[].values[\$want.key].value // empty] | length > 0 and all(. == \$want.value))"
expect_json "a frame says what it did not measure" frames \
	'[.[].values[].status] | any(. == "not_scheduled") and all(IN("ok", "estimated", "not_scheduled"))'

pins=$([[ $model == navi21 ]] && echo false || echo true)
expect_json "the clock mode is flagged just where it is needed" frames \
	"map(select(any(.values[]; .status == \"ok\"))) | all((.flags | any(. == \"clocks_pinned\")) == $pins
	and all(.values[] | select(.status == \"ok\").flags;
		any(. == \"device_wide\") and any(. == \"clocks_pinned\") == $pins))"
wait_until gpu_is_free

record $waves --frames 20
expect_json "one pass measures every frame, from the first" frames \
	'length == 20 and all(.values[] | .status == "ok" and .value == 1 and .coverage == 1)'

record $waves --frames 20 --prerecorded
expect_json "reusable command buffers are left alone" frames 'all(.values[].status == "unsupported")'

record $waves --frames 20 --secondaries
expect_json "secondaries are counted, or the frame says that they cannot be" frames \
	"all(.values[] | if \"$model\" == \"radv\" then .status == \"unsupported\" else .value == 1 end)"

record $waves --frames 20 --dynamic --suspend
expect_json "suspended render passes give no number" frames 'all(.values[].value == null)'

[[ $model != radv ]] || exit 0

gpuc counters --blocks --json >blocks
expect_json "each block is listed once, with the driver's limits" blocks \
	'.[0] | (map(.name) | length == (unique | length)) and (.[] | select(.name == "gl2c")
	| .type == 38 and .slots == 4 and .instances >= 16 and .highestEvent > 200 and .streamingSlots >= 8)'

record amd.l2_requests,amd.raw.gl2c.all.3,AMD.RAW.GL2C.0.0x3 --frames 10 --copy 65536
# shellcheck disable=SC2016
expect_json "raw events agree with the named counter, from the first frame" frames \
	'all(.values | .["amd.l2_requests"].value as $all | $all > 0
	and .["amd.raw.gl2c.all.3"].value == $all and (.["amd.raw.gl2c.0.0x3"].value | . > 0 and . < $all))'
