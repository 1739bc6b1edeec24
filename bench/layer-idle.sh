# shellcheck shell=bash
# What the layer costs a heavy program while nobody listens.
# shellcheck source=bench/contenders.bash
. "$GPUC_SOURCE/bench/contenders.bash"

compare "10,000 draws, 200 passes and 50 submits a frame, from 8 threads" "none control idle" \
	45 20 1 --threads 8 --submits 50 --passes 4 --draws 50 --width 1 --height 1 --labels
print_table wall cpu
print_ratio wall "control / none"
print_ratio wall "idle / none"
