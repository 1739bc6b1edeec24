# shellcheck shell=bash
# Real programs, unmodified, with Khronos' validation layer below ours finding nothing new.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need vkcube glmark2 ffmpeg
start_daemon
start_display
validate

# Their own leaks are not ours, in a build with sanitizers.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0

record_and_validate() {
	"$@" >plain 2>&1 || skip "$1 does not run here: $(tail -n 3 plain)"
	record -c 'pipeline.*' -- "$@"
	expect_equal "validation of $1" \
		"$(comm -13 <(complaints_in plain) <(complaints_in output errors))" ""
}

record_and_validate vkcube --c 120
expect_frames "vkcube" 120 'value("pipeline.vertices") == 36 and value("pipeline.primitives") == 12
	and .renderedViewCount == 1 and .uiViewCount == 0 and .timeMs > 0 and .flags - ["uncalibrated"] == []'

LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=zink MESA_LOADER_DRIVER_OVERRIDE=zink \
	record_and_validate glmark2 --size 64x64 --benchmark build:nframes=10 --benchmark shadow:nframes=10
expect_json "glmark2 through Zink" frames 'all(.timeStatus == "ok") and
	(map(select(.values["pipeline.vertices"].value > 1000 and .renderedViewCount > 0)) | length) >= 18'

record_and_validate ffmpeg -nostdin -loglevel error -init_hw_device vulkan -f lavfi \
	-i testsrc=size=64x64 -frames:v 5 -vf format=rgba,hwupload,hflip_vulkan,hwdownload,format=rgba \
	-f framecrc -
expect_equal "ffmpeg's pictures" "$(grep '^0,' output)" "$(grep '^0,' plain)"
expect_json "ffmpeg" frames 'all(.delimiter == "submit" and .timeStatus == "ok") and
	(map(select(.values["pipeline.compute_invocations"].value == 4096)) | length) >= 5'
