# shellcheck shell=bash
# An unmodified OpenGL program gives grids through Zink.
# shellcheck source=tests/regions/lib.sh
. "$GPUC_SOURCE/tests/regions/lib.sh"
need glmark2
start_daemon
start_display

export LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=zink MESA_LOADER_DRIVER_OVERRIDE=zink
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0
glmark2=(glmark2 --size 448x320 --benchmark build:nframes=8 --benchmark shadow:nframes=8)

"${glmark2[@]}" >plain 2>&1 || skip "glmark2 does not run here: $(tail -n 3 plain)"
capture mali --capture-interval 2 -- "${glmark2[@]}"
expect_json "the horse is in the middle, and the corners are empty" grids "
	map(select(.width == 448) | .counters[\"$warps\"].values) |
	map(select(.[17] > 100 and .[0] == 0 and .[34] == 0)) | length >= 2"
