# shellcheck shell=bash
# What decoding a grid costs, and whether memory stays flat while every frame is captured. The
# second part runs on the Mali model. FRAMES (100000) is how long.
[[ ${GPUC_MODEL-} ]] || exec with-model mali bash "$0"
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"
regions

need_vulkan
need workload
frames=${FRAMES:-100000}
start_daemon
gpuc frames --regions --capture-interval 1 --json | awk '/"type":"regions"/ { n++ } END { print n }' >grids &
mkfifo gate
exec 3<>gate
GPUC_ENABLE=1 workload --frames 0 --gate $((frames / 10)) --width 256 --height 256 --corner 8 <gate >gated 3>&- &
program=$!

printf '\nResident KiB\n  %8s %10s %10s\n' frames program gpucd
for ((tenth = 1; tenth <= 10; tenth++)); do
	echo >&3
	wait_until grep -qx "at $((tenth * frames / 10))" gated
	printf '  %8d %10d %10d\n' $((tenth * frames / 10)) "$(status_of $program VmRSS)" \
		"$(status_of "$daemon" VmRSS)"
done
exec 3>&-
wait $program
kill "$(jobs -p | sed -n 2p)"
wait_until test -s grids
echo "Grids delivered: $(<grids)"
