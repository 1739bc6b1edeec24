# shellcheck shell=bash
# Clients whose sets overlap and need several passes, watching programs whose every third or fourth
# frame is ten times heavier.
# shellcheck source=tests/counters/lib.sh
. "$GPUC_SOURCE/tests/counters/lib.sh" navi31 navi48 radv

if [[ $model == radv ]]; then
	sets=(memory.read_bytes vulkan.vram_write_size 'vulkan.waves,memory.read_bytes'
		'vulkan.l2_cache_hit_ratio,vulkan.vram_write_size')
else
	sets=(memory.read_bytes memory.write_bytes 'amd.waves,memory.read_bytes'
		'amd.l2_requests,amd.valu_insts,memory.write_bytes')
fi

# watch_frames CLIENTS FRAMES: client N records into the file framesN.
watch_frames() {
	clients=()
	for ((i = 0; i < $1; i++)); do
		rm -f "frames$i"
		gpuc frames -c "${sets[i % 4]}" --count "$2" -o "frames$i" &
		clients+=($!)
		wait_until test -s "frames$i"
	done
}

# draw PERIOD OPTION...: starts a program, and notes its period in the file "periods".
draw() {
	GPUC_ENABLE=1 workload --in-flight 2 --width 1 --height 1 --copy 4096 --heavy-every "$@" &
	clients+=($!)
	echo "$! $1" >>periods
}

# For each program and counter in a recording: how many measured values are wrong, and by how much the
# estimated total is off. Each turn of the lease can miss a heavy frame at its edge, or hold one too
# many: `edges` is what those errors come to, at over six standard deviations. An estimate that borrows
# operands from nearby frames magnifies them.
judge() {
	jq --raw-output 'select(.type == "frame") | "\(.pid) \(.frameIndex) " +
		(.values | to_entries[] | "\(.key) \(.value.status) \(.value.value)")' "$1" |
		awk 'FILENAME == "periods" { period[$1] = $2; next } {
			light = $3 ~ /(_bytes|_size)$/ ? 4096 : $3 ~ /waves/ ? 1 : $3 ~ /valu/ ? 40 : 0
			truth = light * ($2 % period[$1] == period[$1] - 1 ? 10 : 1)
			key = $1 " " $3
			frames[key]++; total[key] += truth; heavy[key] = 9 * light
			if ($4 == "estimated") borrows[key] = 1
			if ($5 == "null") next
			numbers[key]++; sum[key] += $5
			turns[key] += $2 - last[key] > 12; last[key] = $2
			wrong[key] += $4 == "ok" && light && $5 != truth
		} END {
			for (key in frames) {
				known = total[key] && numbers[key]
				printf "{\"of\":\"%s\",\"frames\":%d,\"numbers\":%d,\"wrong\":%d,", key,
					frames[key], numbers[key], wrong[key]
				printf "\"error\":%f,\"edges\":%f}\n",
					known ? sum[key] / numbers[key] * frames[key] / total[key] - 1 : 0,
					known ? (borrows[key] ? 12 : 4) * sqrt(turns[key]) * heavy[key] / sum[key] : 0
			}
		}' periods -
}

# expect_frames FRAMES ERROR: once all have ended, judges a client of each set.
expect_frames() {
	for pid in "${clients[@]}"; do
		wait "$pid"
	done
	for i in 0 1 2 3; do
		judge "frames$i" | tee verdict
		expect_json "${sets[i]}: every frame, exact where measured, and a total within $2" verdict \
			"length > 0 and all(.frames == $1 and .numbers > 0 and .wrong == 0 and (.error | fabs) < $2)"
	done
}

start_daemon --bus none

watch_frames 4 10000
draw 4 --frames 10000
expect_frames 10000 0.03

# Now sixteen clients, two programs and the whole device take turns. How many frames a turn holds
# depends on the machine's speed.
frames=$([[ $model == radv ]] && echo 3000 || echo 10000)
periodic=$([[ $model == radv ]] && echo 0 || echo 4)
samplers=()
for ((i = 0; i < periodic; i++)); do
	gpuc sample -c "${sets[i]}" --period $((100 * (i + 1)))ms -o "samples$i" &
	samplers+=($!)
	wait_until test -s "samples$i"
done
watch_frames $((16 - periodic)) $((2 * frames))
draw 4 --frames "$frames" --sleep-ms 1
draw 3 --frames "$frames" --sleep-ms 1
expect_frames "$frames" '([0.03, .edges] | max)'

values_in() {
	grep -o '"values":.*' "$1" | LC_ALL=C sort
}
for ((i = 4; i < 16 - periodic; i++)); do
	cmp <(values_in "frames$i") <(values_in "frames$((i % 4))") ||
		fail "clients $i and $((i % 4)) asked for the same, and got different values"
done
for ((i = 0; i < periodic; i++)); do
	stop "${samplers[i]}"
	for counter in ${sets[i]//,/ }; do
		has "samples$i" ".values[\"$counter\"].value > 0" || fail "no $counter in samples$i"
	done
done
echo "ok: all sixteen clients got every counter"
