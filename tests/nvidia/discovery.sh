# shellcheck shell=bash
# Listing wakes no GPU, and a machine without NVIDIA's libraries hears nothing of them.
# shellcheck source=tests/nvidia/lib.sh
. "$GPUC_SOURCE/tests/nvidia/lib.sh"
use_probe nvml
[[ ! -x $GPUC_BUILD/daemon/probes/gpucd-probe-cupti ]] || use_cupti

echo suspended | tee gpu{1,2}/power/runtime_status >/dev/null
start_daemon
gpuc counters --json --device 0 >counters.json
expect_json "a sleeping GPU is listed" counters.json '.[0] | any(.name == "gpu.power")'
follow all 1 'gpu.power,memory.*' 200ms
await_status "and reads as asleep" all asleep
expect_equal "with no call to the driver" "$(find gpu{1,2} -name calls)" ""

echo active >gpu1/power/runtime_status
await_status "once awake, it is read" all ok
unfollow
unfollow "$daemon"

# An empty file also hides a library that this machine may have.
for library in lib/*; do
	rm "$library"
	touch "$library"
done
start_daemon
gpuc devices --json >devices.json
expect_json "no libraries, no devices" devices.json '. == [[]]'
expect_equal "and no complaint" "$(cat ./*.log)" ""
