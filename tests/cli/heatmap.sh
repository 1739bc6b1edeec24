#!/bin/bash
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

{
	made_up frames=3
	grid 0 scene mali.culled percentage 99999
	grid 0 scene mali.fragment_warps generic 1024
	grid 1 scene mali.fragment_warps generic 4096
	grid 1 ui mali.fragment_warps generic 256
	grid 2 ui mali.fragment_warps generic 512
} >good

gpuc heatmap good >text
expect_text "it picks a counter of work" text mali.fragment_warps
expect_text "and the costliest pass and frame" text 'Pass "scene" in frame 1'
expect_equal "only the hot corner is named" "$(grep '× the mean' text | tr -s ' ')" \
	'bottom right, x 320-359, y 192-239 4096, 9.8× the mean'
expect_equal "and drawn" "$(grep '^|' text | tr -s '.@' | uniq | tr -d '\n')" '|.||.@|'

gpuc heatmap --pass UI --frame 1 good >text
expect_text "an even grid" text 'Every region costs the same'
grid 1 scene mali.fragment_warps generic 300 | jq -c '.layer = 1' >>good
gpuc heatmap --layer 1 good >text
expect_text "a chosen layer" text '"scene", layer 1,'
gpuc heatmap --counter '*culled' good >text
expect_text "a chosen counter, with its unit" text '(percentage)'
expect_refusal "a pass that is not there" 'passes scene, ui;' gpuc heatmap --pass sky good

made_up frames=3 >plain
expect_refusal "no grids" 'record with --regions' gpuc heatmap plain
echo '{"type":"skipped_pass","pid":1,"frameIndex":0,"pass":"a","reason":"multiview"}' >>plain
expect_refusal "only skipped passes" 'could not be measured: multiview' gpuc heatmap plain
grid 0 scene a generic 0 | sed s/256/0/g >zeros
expect_refusal "all zeros" 'no data' gpuc heatmap zeros
grid 3 scene a generic 1 | sed 's/,1]/]/' | cat good - | gpuc heatmap - >/dev/null 2>said
expect_text "a grid that lacks a region" said 'skipped 1 damaged line'

need script
TERM=xterm COLORTERM=truecolor NO_COLOR='' script -qec 'gpuc heatmap good' /dev/null >text
expect_text "colour on a terminal" text $'\e[48;2;253;231;37m'
TERM=xterm NO_COLOR=1 script -qec 'gpuc heatmap good' /dev/null >text
! grep -q $'\e' text || fail "colour in spite of NO_COLOR"

grep -q 'define HAVE_CAIRO' "$GPUC_BUILD/config.h" || exit 0
need ffmpeg
gpuc heatmap -o picture.png good
# The map is 960x640 at 72,112. This takes one pixel near the top left of each region.
ffmpeg -v error -i picture.png -f rawvideo -pix_fmt rgb24 pixels
width=$(od -An -j16 -N4 -tu4 --endian=big picture.png)
for region in {0..23}; do
	x=$((72 + 10 + region % 6 * 171)) y=$((112 + 10 + (region - region % 6) * 171 / 6))
	od -An -j$((3 * (y * width + x))) -N3 -tx1 pixels
done | uniq -c | tr -s ' \n' ' ' >colors
expect_equal "exactly that region is hot in the picture" "$(<colors)" ' 23 45 17 67 1 fd e7 25 '
