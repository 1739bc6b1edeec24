#!/bin/bash
# Run by scripts/test-32-bit, with the 32-bit build tree as its argument.
# shellcheck source=tests/lib.sh
source "$GPUC_SOURCE/tests/lib.sh"

start_daemon --bus none

"$1/tests/bus/marker" 100 1.5 &
gpuc frames --count 5 --json >marked.jsonl
expect_json "frames that a 32-bit program marks" marked.jsonl 'map(select(.type == "frame")) |
	length == 5 and all(.timeMs == 1.5 and .renderedViewCount == 3 and .uiViewCount == 1)'

# Both layers and both drivers are on offer, as on a desktop.
XDG_DATA_DIRS=$XDG_DATA_DIRS:$1/prefix/share \
	VK_DRIVER_FILES=$VK_DRIVER_FILES:${VK_DRIVER_FILES/x86_64/i686} \
	gpuc run -c pipeline.vertices -o drawn.jsonl -- "$1/tests/programs/workload" --frames 10
expect_json "frames that a 32-bit program draws" drawn.jsonl 'map(select(.type == "frame")) |
	length == 10 and all(.timeMs > 0 and .values["pipeline.vertices"].value == 3)'

card=root/sys/class/drm/card0/device
mkdir -p $card
echo DRIVER=amdgpu >$card/uevent
echo 17163091968 >$card/mem_info_vram_total
GPUC_SOCKET=$scratch/second
start_daemon --sysroot root
expect_equal "a 32-bit client reads more than 32 bits" "$("$1/client/examples/sensors" | sort -u)" \
	"memory.total = 1.71631e+10 bytes (ok)"
