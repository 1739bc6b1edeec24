# shellcheck shell=bash
# Delimiters, views, ranges and GPU time, on lavapipe.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload
start_daemon
start_display

record -- workload --frames 3 --submits 2
expect_frames "each submit, without a swapchain" 6 '.delimiter == "submit"'
expect_json "times are in order" frames 'all(.frameBeginTime <= .frameEndTime and
	.frameBeginTime <= .gpuStartTime and .gpuStartTime + .timeMs <= .gpuEndTime + 1e-5) and
	map(.frameBeginTime) == (map(.frameBeginTime) | sort) and
	.[0].cpuFrameTimeMs == null and (.[1:] | all(.cpuFrameTimeMs > 0))'

record -- workload --frames 5 --submits 3 --delimiter boundary
expect_frames "boundaries" 5 '.delimiter == "boundary" and .renderedViewCount == 3'

for windows in "1" "3" "3 --one-present"; do
	# shellcheck disable=SC2086
	record -- workload --frames 5 --submits 2 --in-flight 2 --delimiter present --swapchains $windows
	expect_frames "presents, with windows: $windows" 5 \
		'.delimiter == "present" and .renderedViewCount == 2 and .timeStatus == "ok"'
done

record -c pipeline.vertices -- workload --frames 4 --devices 3
expect_json "each device numbers its own frames" frames \
	'(map(.frameIndex) | sort) == [range(12) / 3 | floor] and all(.values[].value == 3)'

record -c pipeline.vertices -- workload --frames 4 --unknown-structures --delimiter boundary
expect_frames "structures from the future" 4 '.timeStatus == "ok" and value("pipeline.vertices") == 3'

views='[.renderedViewCount, .uiViewCount, .viewMethod]'
record -- workload --frames 2 --depth --passes 2 --ui
expect_frames "inferred views" 2 "$views == [3, 1, \"inferred\"]"
record -- workload --frames 2 --depth --layers 2 --multiview --dynamic
expect_frames "multiview" 2 "$views == [2, 0, \"inferred\"]"
record -- workload --frames 2 --suspend
expect_frames "a resumed pass counts once" 2 "$views == [1, 0, \"inferred\"]"
record -- workload --frames 2 --suspend --labels
expect_json "no stamp goes where a pass might be suspended" frames \
	'.[1].ranges | map([.kind, .timeMs > 0]) == [["label", false], ["label", false], ["pass", true]]'
record -- workload --frames 2 --depth --passes 2 --ui --labels
expect_frames "labelled views" 2 "$views == [2, 1, \"labels\"]"
expect_frames "ranges" 2 '(.ranges | map("\(.depth) \(.kind) \(.label)")) == ["0 label Main view",
	"1 label step 0", "2 pass step 0", "1 label step 1", "2 pass step 1", "0 label HUD", "1 pass HUD"]'
expect_frames "ranges nest" 2 '.ranges[0].timeMs >= .ranges[1].timeMs + .ranges[3].timeMs and
	.ranges[1].timeMs >= .ranges[2].timeMs and .timeMs >= .ranges[0].timeMs'

# A busy machine can stretch any one interval, so these look at the best of several frames.
record -- workload --frames 6 --passes 3 --slow-pass 1 --heavy-factor 200 --iterations 50
# shellcheck disable=SC2016
expect_json "the slow pass stands out" frames \
	'[range(3) as $i | map(.ranges[$i].timeMs) | min] | .[1] > 5 * .[0] and .[1] > 5 * .[2]'

record --no-ranges -- workload --frames 12 --draws 200 --iterations 50 --self-time inside
jq -s '[.[:12], .[12:]] | transpose[] | .[0].timeMs / .[1].timeMs' frames output >ratios
expect_json "time agrees with the program's own within 5%" ratios 'min >= 1 and min < 1.05'

# The wait lies between these two times, so it cannot be in the GPU's.
record -- workload --frames 3 --wait-ms 100
expect_frames "a wait on a semaphore is not GPU time" 3 '.gpuStartTime >= .frameBeginTime + 99 or
	(.flags | index("uncalibrated") != null)'
expect_json "and frames are calibrated" frames 'any(.flags == [])'
