#!/bin/bash
# Opens the report in a real browser, and uses it.
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

need chromium
label='</script><!--<script><img src=x onerror=alert(1)>'
{
	made_up frames=5000 spike=1000
	grid 1 "$label" mali.fragment_warps generic 4096
	echo '{"type":"sample","device":"test-0","timeNs":1,"values":{"gpu.temperature":{"value":327.15,"unit":"kelvin"}}}'
} | jq -c --arg text "$label" 'if .type == "frame" then .process = $text | .ranges[0].label = $text
	else . end' | gpuc report -o page.html -

{
	echo '<!DOCTYPE html><script>errors = []; onerror = (message) => errors.push(message)</script>'
	cat page.html
	echo '<script type="module">'
	cat "$GPUC_SOURCE/tests/cli/use-page.js"
	echo '</script>'
} >used.html

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync --user-data-dir="$scratch/profile")
((EUID != 0)) || flags+=(--no-sandbox)
browse() {
	HOME=$scratch chromium "${flags[@]}" --window-size=1200,900 --dump-dom "$1" 2>>browser.log
}
browse about:blank >/dev/null || skip "chromium cannot start here"
browse "file://$scratch/used.html" | sed -n 's/.*data-seen="\([^"]*\)".*/\1/p' | base64 -d >seen

export label
expect_json "no errors, and no markup from the recording" seen '.[0] | .errors == [] and .images == 0'
expect_json "it leads with the pass to blame" seen \
	'.[0] | .title == env.label and (.headline | contains("\"\(env.label)\" caused all 5 of them"))'
expect_json "the plots, the track and the heat map are drawn" seen '.[0].painted == [true, true, true, true, true]'
expect_json "a click on a stutter zooms in on it" seen \
	'.[0] | .zoomed and (.tip | test("Frame time[0-9.]+ ms, peak 2[5-7]"))'
expect_json "a double click zooms out, and a drag in" seen '.[0] | .zoomedOut and .dragged'
expect_json "a device has its own tab" seen '.[0].device | contains("54.0 °C")'
