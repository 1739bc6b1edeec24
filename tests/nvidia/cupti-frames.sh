# shellcheck shell=bash
# Frames that a program marks get what the GPU counted during each, while others sample.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/nvidia/lib.sh
. "$GPUC_SOURCE/tests/nvidia/lib.sh"
use_cupti
start_daemon

follow other 1 memory.read_bytes 20ms
await_status "another client samples" other ok

# A probe that is kept from running loses samples, and says so.
record_without_loss() {
	rm -f gpu1/work frames
	gpuc run -c memory.read_bytes -o frames -- "$GPUC_BUILD/tests/nvidia/steps"
	jq --exit-status --slurp 'all(.[].values[]?; .coverage == 1)' frames >/dev/null
}

wait_until record_without_loss
expect_json "each frame, from first to last, has its own bytes" frames '
	map(select(.type == "frame")) | length == 20 and all(
		(.frameIndex + 1) as $millions | .values["memory.read_bytes"] |
		.status == "ok" and (.value / 1e6 / $millions - 1 | fabs) < 0.001 and
		(.flags | index("device_wide")))'
