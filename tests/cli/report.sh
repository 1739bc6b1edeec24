#!/bin/bash
# What gpuc report finds in recordings whose faults are known.
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

made_up noise=0 frames=1000 >calm
expect_report "a steady program" calm '.frames == 1000 and .stutterCount == 0 and .bound == "gpu"
	and (.timeMs.p50 | near(6)) and ([.fps, .low1Fps, .low01Fps] | all(near(1000 / 6.5)))'
expect_report "its passes, costliest first" calm \
	'[.passes[] | [.name, .meanMs]] == [["scene", 4], ["shadows", 1.5], ["ui", 0.5]]'
expect_report "a counter measured in half the frames" calm '.counters[0] |
	.status == "estimated" and .coverage == 0.5 and .mean == 1048576 and .total == 1048576000'

made_up spike=100 hitch=250 >jerky
expect_report "stutters, and what is to blame" jerky '.stutterCount == 8 and .low01Fps == null and
	([.stutters[] | [.frameIndex, .pass // .cause]] | sort) == [[91, "shadows"], [191, "shadows"],
	[249, "cpu"], [291, "shadows"], [391, "shadows"], [491, "shadows"], [499, "cpu"], [591, "shadows"]]'
gpuc report jerky >text
expect_text "the text names the pass" text 'The pass "shadows" caused 6 of them.'
expect_text "and marks the estimate" text '~1.00 MiB'

jq -c 'if .type == "frame" then .cpuFrameTimeMs = 16.667 else . end' calm >paced
expect_report "a program that waits" paced '.bound == "cpu" and (.gpuBusy | near(0.36))'
jq -c 'if .frameIndex == 50 then .timeMs = 17 | .ranges[2].timeMs = 11.5 | .cpuFrameTimeMs = 33.3
	else . end' paced >missed
expect_report "one missed refresh" missed '[.stutters[].pass] == ["ui"]'

jq -c 'if .frameIndex == 10 then .timeMs = null | .timeStatus = "failed"
	elif .frameIndex == 20 then .timeMs = 90 | .cpuFrameTimeMs = 90 | .flags = ["exclusive"]
	elif .frameIndex == 21 then .cpuFrameTimeMs = 90
	elif .frameIndex == 30 then .ranges[1].timeMs = null else . end' calm >holes
expect_report "unmeasured and captured frames are left out" holes '.timeMs.count == 998 and
	.timeMs.mean == 6 and .timeMs.max == 6 and .stutterCount == 0 and .passes[0].meanMs == 4'

jq -c 'def range($name; $kind; $depth; $begin; $ms):
		{label: $name, kind: $kind, depth: $depth, beginTime: $begin, timeMs: $ms};
	if .type == "frame" then .ranges = [range("Frame \(.frameIndex)"; "label"; 0; 0; 5.5),
		range("a"; "label"; 1; 0; 4), range("a"; "pass"; 2; 0; 4), range("x"; "label"; 2; 1; 3),
		range("b"; "label"; 1; 4; 1.25), range("x"; "label"; 2; 4; 1.125)] else . end' calm >nested
expect_report "nested labels are charged their own time" nested '[.passes[] | [.name, .meanMs]] ==
	[["frame / a / x", 3], ["frame / b / x", 1.125], ["frame / a", 1], ["(outside any pass)", 0.5],
	 ["frame", 0.25], ["frame / b", 0.125]] and .passes[4].withNestedMs == 5.5'

jq -c 'if .frameIndex == 0 then .timeMs = 9000 | .ranges[2].timeMs = 8990
	elif .frameIndex == 1 then .cpuFrameTimeMs = 9000 else . end' calm >compiling
expect_report "start-up does not decide the verdicts" compiling '.bound == "gpu" and
	[.passes[].meanMs] == [4, 1.5, 0.5] and .timeMs.max == 9000 and (.notes[0] | test("start up"))'

jq -c 'if .type == "frame" then .ranges[].label += " \(.frameIndex)" else . end' calm >unique
expect_report "labels past the limit still add up" unique \
	'.passes[0].name == "(other passes)" and ([.passes[].meanMs] | add | near(6))'

jq -c 'select(.type == "frame") | {type, pid, process, device, frameIndex, frameBeginTime, timeMs,
	renderedViewCount, uiViewCount, values}' calm >plain
expect_report "lines with only the aggregate's five fields" plain \
	'(.fps | near(1000 / 6.5)) and .timeMs.mean == 6 and .counters[0].total == 1048576000'

{
	jq -c 'if .type == "frame" then ., (select(.frameIndex < 5) | .pid = 7 | .process = "other"
		| .device = "test-1" | .timeMs = 1) else . end' calm
	echo '{"type":"sample","device":"test-0","timeNs":1,"durationNs":3,"values":{"gpu.power":{"value":10,"unit":"watts"}}}'
	echo '{"type":"sample","device":"test-0","timeNs":2,"durationNs":1,"values":{"gpu.power":{"value":50,"unit":"watts"}}}'
	echo '{"type":"lost","reason":"overflow","count":12}'
	echo '{"type":"from the future","frameIndex":[{}]}'
} >mixed
gpuc report --json mixed >report.json
expect_json "processes and devices are kept apart" report.json '.[0] | .lost == 12 and
	[.programs[] | [.process, .frames, .timeMs.mean]] == [["game", 1000, 6], ["other", 5, 1]] and
	.devices[0].counters[0].mean == 20'
for filter in --pid=7 --process=other --device=test-1; do
	expect_equal "$filter" "$(gpuc report --json "$filter" mixed | jq -c '[.programs[].pid]')" '[7]'
done
expect_equal "a device's index" "$(gpuc report -j -d 0 mixed | jq -c '[.programs[].pid]')" '[4196]'
expect_refusal "a process that is not there" 'no frames of that process' gpuc report --pid 8 mixed
