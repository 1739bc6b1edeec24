# shellcheck shell=bash
# Grids and totals are exact, however the program draws and whatever the driver's layout.
# shellcheck source=tests/regions/lib.sh
. "$GPUC_SOURCE/tests/regions/lib.sh"
start_daemon

gpuc counters --json >listed
expect_json "discovery" listed 'add | map({(.name): .unit}) | add |
	.["mali.main_phase_active_cycles"] == "cycles" and .["mali.fma_pipe_utilization"] == "percentage" and
	.["mali.model_s_own_sparks"] == "generic" and (has("mali.texture_unit_utilization") | not)'

corner=(workload --frames 1 --width 200 --height 130 --corner 96 --draws 6)
hot='[1536, 768, 0, 0, 768, 384, 0, 0, 0, 0, 0, 0]'
for model in mali mali:{wide-stride,other-ids,odd-alignment,wide-stride\,odd-alignment}; do
	capture "$model" -- "${corner[@]}"
	expect_grids "a hot corner on $model" 1 "of(\"$warps\") == $hot and
		of(\"mali.overdraw\") == [6, 3, 0, 0, 3, 1.5, 0, 0, 0, 0, 0, 0] and
		[.width, .height, .regionWidth, .regionHeight, .columns, .rows] == [200, 130, 64, 64, 4, 3]"
	expect_frames "its totals" 1 "value(\"$warps\") == 3456 and (.flags | index(\"exclusive\")) != null"
done
gpuc heatmap --counter $warps recording >picture
expect_equal "the heat map names just those regions" \
	"$(grep -o 'x [0-9]*-[0-9]*, y [0-9]*-[0-9]*' picture | sort | tr '\n' ';')" \
	"x 0-63, y 0-63;x 0-63, y 64-127;x 64-127, y 0-63;x 64-127, y 64-127;"

for way in --dynamic --secondaries '--dynamic --secondaries' --vulkan-1.0 '--submit2 --depth' \
	--unknown-structures; do
	# shellcheck disable=SC2086
	capture mali -- "${corner[@]}" $way
	expect_grids "with $way" 1 "of(\"$warps\") == $hot"
done
capture mali:one-counter -c $warps -- "${corner[@]}"
expect_grids "a driver that counts one thing at a time" 1 "of(\"$warps\") == $hot"

for model in mali mali:merged; do
	capture $model -- workload --frames 1 --subpasses 3 --layers 2
	expect_grids "subpasses add up on $model" 2 "of(\"$warps\") == [[768], [0]][.layer]"
done

capture mali -c $warps -- "$GPUC_BUILD/tests/models/scenario" draws_the_conformance_case
expect_grids "the conformance case" 2 "of(\"$warps\") == [range(4096) as \$_ | 256 * (.layer + 1)]"

capture mali --capture-interval 1 -- workload --frames 20 --in-flight 3 --submits 2 --threads 2 \
	--passes 2 --labels --ui --delimiter boundary
expect_grids "passes have their labels" 100 \
	".pass == [\"step 0\", \"step 1\", \"step 2\", \"step 3\", \"HUD\"][.passIndex] and of(\"$warps\") == [256]"
expect_frames "and add up" 20 "value(\"$warps\") == 1280"

capture mali -c 'mali.ray*,mali.fma_pipe_utilization' -- workload --frames 1 --width 128 --corner 64
expect_grids "a true zero, and a division by zero" 1 \
	'of("mali.ray_tracing_started_rays") == [0, 0] and of("mali.fma_pipe_utilization") == [20, null]'
capture mali -- workload --frames 1 --draws 0
expect_frames "a pass that draws nothing" 1 "value(\"$warps\") == 0"

capture mali -- workload --frames 160 --heavy-every 4
expect_json "captures are sparse, flagged, and do not lock onto a period" frames "
	map(select(.values[\"$warps\"].status == \"ok\")) as \$captured | length == 160 and
	(\$captured | length >= 10 and length <= 12 and all(.flags | index(\"exclusive\"))) and
	(\$captured | map(.frameIndex % 4) | unique | length) == 4"
grep -q "leave out $(grep -c exclusive frames) " errors ||
	fail "the summary's times include captured frames: $(<errors)"

# Each frame is held until after its submission, so the wait for it falls in the next one's CPU time.
capture mali -- workload --frames 4 --wait-ms 50
expect_json "the frame that waits for a capture is flagged too" frames '
	map(.flags | index("exclusive") != null) | .[0] and .[1] and (.[3] | not)'

record -c $warps -- workload --frames 1
expect_frames "totals alone" 1 "value(\"$warps\") == 256"
expect_json "come without grids" recording 'all(.type != "regions")'
record -- workload --frames 1
expect_frames "nothing is captured unasked" 1 '.flags | index("exclusive") == null'

expect_equal "regions overlap by default" "$(with-model --state | jq .serialized)" 0
capture mali --serialize-regions -- workload --frames 1
expect_equal "and run one by one on request" "$(with-model --state | jq .serialized)" 1
