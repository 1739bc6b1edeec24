# shellcheck shell=bash
# Khronos' validation layer, between gpucd's layer and the model, finds nothing that it does not find
# without gpucd. GPUC_TEST_VALIDATION is the prefix of one that knows the extension: 1.4.341 or later.
# shellcheck source=tests/regions/lib.sh
. "$GPUC_SOURCE/tests/regions/lib.sh"
need glmark2
[[ -d ${GPUC_TEST_VALIDATION-} ]] || skip "GPUC_TEST_VALIDATION is not set"
start_daemon
start_display

export VK_LAYER_PATH=$GPUC_TEST_VALIDATION/share/vulkan/explicit_layer.d
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0
sed "s|\"libVk|\"$GPUC_TEST_VALIDATION/lib/libVk|" "$VK_LAYER_PATH"/*validation.json >validation.json
VK_LAYER_PATH=$scratch

# One from conda-forge needs a newer C++ library than lavapipe has loaded by then.
newer=$GPUC_TEST_VALIDATION/lib/libstdc++.so.6
[[ ! -e $newer ]] || export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$newer

# When it wraps handles, 1.4.341 passes wrong counter IDs down.
export VK_KHRONOS_VALIDATION_UNIQUE_HANDLES=false
export VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT=false

# With the multiview feature on, 1.4.341 takes a pass without views to have -1 layers. The model checks
# that rule itself.
complaints() {
	sed '/-11815 ]/{N;/(4294967295)/{N;d}}' "$@" |
		{ grep -oE '(VUID|UNASSIGNED|SYNC|WARNING)-[-A-Za-z0-9_]*' || true; } | sort -u
}

GPUC_MODEL_LOGS=/dev/null with-model mali "$GPUC_BUILD/tests/models/scenario" asks_for_too_many \
	>output 2>&1 || true
complaints output | grep -q 11818 || fail "the validation layer does not check the extension"

check() {
	with-model mali "$@" >plain 2>&1
	capture mali --capture-interval 2 -- "$@"
	[[ -s grids ]] || fail "$*: no grids"
	expect_equal "$*" "$(comm -13 <(complaints plain) <(complaints output errors))" ""
}

check workload --subpasses 2 --layers 2 --in-flight 2
check workload --dynamic --secondaries
check workload --vulkan-1.0
export LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=zink MESA_LOADER_DRIVER_OVERRIDE=zink
check glmark2 --size 448x320 --benchmark build:nframes=8 --benchmark shadow:nframes=8
