# shellcheck shell=bash
# One reading of an NVIDIA GPU's sensors beside nvidia-smi's, while another client samples.
# scripts/check-nvidia has the costs of streams.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"
need nvidia-smi

sensors=gpu.busy,gpu.power,gpu.temperature,gpu.clock,memory.used
fields=utilization.gpu,power.draw,temperature.gpu,clocks.gr,memory.used

nvidia-smi --query-gpu=name --format=csv,noheader
start_daemon
sample_beside $sensors
time_commands nvidia-smi "nvidia-smi --format=csv,noheader --query-gpu=$fields" \
	"gpuc sample --count 1 -c $sensors" /bin/true
kill "$sampler"
