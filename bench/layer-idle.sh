# shellcheck shell=bash
# What the layer costs a program while nobody listens. Three devices of one process take turns frame
# by frame, and only the first has the layer. The third shows what the method can resolve.
# shellcheck source=bench/contenders.bash
. "$GPUC_SOURCE/bench/contenders.bash"
names=(none control idle)

# alternate TITLE SECONDS OPTION...
alternate() {
	local deadline=$((SECONDS + $2 * ${SCALE:-1})) round
	for ((round = 0; round < 3 || SECONDS < deadline; round++)); do
		run_idle workload --compare --devices 3 "${@:3}" |
			awk -v round=$round 'BEGIN { split("idle none control", name) }
				{ $2 = name[$2 + 1]; print round, $0 }'
	done >costs
	printf '\n%s (%d rounds)\n' "$1" $round
	print_table wall submitting
	print_ratio wall "control / none"
	print_ratio wall "idle / none"
}

alternate "Empty 32x32 frames" 8 --frames 1000 --width 32 --height 32 --draws 0
alternate "10,000 draws, 200 passes and 50 submits a frame, from 8 threads" 45 --frames 30 \
	--threads 8 --submits 50 --passes 4 --draws 50 --width 1 --height 1 --labels
