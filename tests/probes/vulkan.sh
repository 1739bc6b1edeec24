# The Vulkan probe lists devices and frame counters before any program runs.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"
need_vulkan

GPUC_ENABLE=1 VK_LOADER_DEBUG=layer start_daemon --bus none 2>loader.log
wait_until lists 'any(.id | startswith("vulkan-"))'
gpuc counters --json >counters.json
expect_json "pipeline statistics" counters.json \
	'.[0] | any(.name == "pipeline.vertices" and (.device | startswith("vulkan-")))'
grep -q 'vkCreateInstance layer callstack' loader.log || skip "this loader does not list its layers"
! grep -q 'Insert instance layer.*GPUC' loader.log || fail "our own layer was loaded"
echo "ok: without our own layer"
