# shellcheck shell=bash
# Whether the layer's allocations and the program's memory stay flat while a client takes every
# frame. FRAMES (10000000) is how long.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"
need workload
fifth=$((${FRAMES:-10000000} / 5)) submits=50 # each submit is a frame

export LP_NUM_THREADS=0 # lavapipe's timestamps are far quicker without its threads
start_daemon
mkfifo gate
exec 3<>gate
gpuc run --no-ranges -- "${count_allocations[@]}" bash -c 'echo $$ >pid; exec "$@"' - \
	workload --frames 0 --gate $((fifth / submits)) --submits $submits --passes 0 --in-flight 2 \
	<gate >gated 2>summary 3>&- &
run=$!

printf '  %10s %24s %24s\n' frames "the layer's allocations" "the program's KiB"
for ((part = 1; part <= 5; part++)); do
	echo >&3
	until grep -sqx "at $((part * fifth / submits))" gated; do
		kill -0 $run
		sleep 0.2
	done
	printf '  %10d %24d %24d\n' $((part * fifth)) "$(stat -c %s allocations)" \
		"$(status_of "$(<pid)" VmRSS)"
done
exec 3>&-
wait $run
cat summary
