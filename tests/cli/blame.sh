#!/bin/bash
# From a real program on a real driver to the pass to blame, in two commands.
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

need workload
need_vulkan
start_daemon --bus none

# The pass draws 200 times as much as the others, so that no load on the machine can hide it.
gpuc run -o slow.jsonl -- workload --frames 20 --passes 3 --labels --iterations 200 \
	--slow-pass 1 --heavy-factor 200
expect_report "the planted pass is the costliest" slow.jsonl \
	'.frames == 20 and .passes[0].name == "Main view / step 1"'

gpuc export --format presentmon-v2 slow.jsonl >table
expect_equal "every CPU and GPU column is measured" \
	"$(sed '1d; $d' table | cut -d, -f10-17 | grep -cv NA)" 19
