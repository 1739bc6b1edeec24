# Real machines' files, with the right readings: every one is reported, and nothing absent is.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"

data=$GPUC_SOURCE/../shared/data
[[ -f $data/expected.tsv ]] || skip "the captures are not beside the source tree"

as_json() {
	jq -Rn '[inputs | split("\t")] | .[0] as $keys | .[1:][] |
		[$keys, .] | transpose | map({key: .[0], value: .[1]}) | from_entries' "$1"
}

# Each machine's card gets an address of its own, so that one daemon serves them all.
count=0
declare -A address
add_card() {
	count=$((count + 1))
	address[$1]=$(printf '0000:%02x:00.0' "$count")
	card=$drm/card$count
	mkdir "$card"
}

for machine in "$data"/sysfs/*; do
	add_card "${machine##*/}"
	cp -r --no-preserve=mode "$machine"/card*/. "$card"
	sed -i "s/^PCI_SLOT_NAME=.*/PCI_SLOT_NAME=${address[${machine##*/}]}/" "$card/device/uevent"
done

for pair in v1_3-mangohud-dgpu=73FF v2_2-mangohud-apu=163F v1_3-rx7800xt=747E v1_3-rx7600=7480 \
	v2_1-7840hs=15BF v2_2-5600g=1638 v3_0-ai365=150E v3_0-aimax395=1586; do
	name=${pair%=*}.bin
	add_card "$name"
	put "$card/device" "uevent=DRIVER=amdgpu\nPCI_ID=1002:${pair#*=}\nPCI_SLOT_NAME=${address[$name]}"
	cp "$data"/gpu_metrics/*/"$name" "$card/device/gpu_metrics"
done

start_daemon --sysroot root
for name in "${!address[@]}"; do
	device=pci-${address[$name]}
	gpuc sample --device "$device" --period 100ms --count 1 --json >"default-$name" &
	gpuc sample --device "$device" -c '*' --period 100ms --count 1 --json >"all-$name"
	wait $!
	jq -n --arg name "$name" '{($name): {default: input.values, all: input.values}}' \
		"default-$name" "all-$name"
done | jq -s add >samples.json

# shellcheck disable=SC2016
judge='
def unit: {percent: "percentage", transfers_per_second: "hertz"}[.unit] // .unit;
def gives($row): . != null and .value != null and .unit == ($row | unit) and
	(.value - ($row.value | tonumber) | fabs) <= 1e-12 * .value;
def judge($sample; $name): . as $row |
	if .status == "absent" then $sample.all[$name].value == null
	elif .status == "ok" then ($sample.all[$name] | gives($row)) and any($sample.default[]; gives($row))
	else true end | if . then "right" else {$row, $name, got: $sample.all[$name]} end;'

# expect_right TABLE: so is the verdict on each of its rows.
expect_right() {
	expect_equal "$1" "$(sort verdicts | uniq -c | tr -s ' ')" " $(tail -n +2 "$data/$1" | grep -cv ^not-) \"right\""
}

as_json "$data/expected.tsv" | jq -c --slurpfile samples samples.json "$judge"'
	(if .snapshot | startswith("amd") then "amd" else "intel" end) as $vendor |
	(.file | split("/")[-1]) as $file |
	((.file | capture("/(?<gt>gt[0-9])/").gt) // null) as $gt |
	(if .label == "" then $file | gsub("[^0-9]"; "") else .label | ascii_downcase end) as $label_ |
	({pcie_speed: "pcie.speed", pcie_lanes: "pcie.lanes", pcie_replays: "pcie.replays",
	  gpu_busy: "gpu.busy", mem_busy: "memory.busy", vcn_busy: "video.busy",
	  vram_used: "memory.used", vram_total: "memory.total",
	  gtt_used: "amd.memory.gtt_used", gtt_total: "amd.memory.gtt_total",
	  vis_vram_used: "amd.memory.visible_used", vis_vram_total: "amd.memory.visible_total",
	  power_input: "\($vendor).power.\($label_)", power_average: "\($vendor).power.\($label_)_average",
	  power_cap: "\($vendor).power.\($label_)_cap", power_max: "\($vendor).power.\($label_)_max",
	  power_crit: "\($vendor).power.\($label_)_critical", idle_time: "intel.\($gt).idle_time",
	  throttled: "intel.\($gt).throttled"}[.quantity] //
	 ({clock_act: "clock", clock_cur: "clock_requested", clock_max: "clock_limit"}[.quantity] |
	  values | if $gt then "intel.\($gt).\(.)" else "gpu.\(.)" end) //
	 (.quantity | select(startswith("dpm_")) | "amd.level." + .[4:]) //
	 "\($vendor).\(.quantity).\($label_)") as $name |
	judge($samples[0][.snapshot]; $name)' >verdicts
expect_right expected.tsv

as_json "$data/gpu_metrics/expected.tsv" | jq -c --slurpfile samples samples.json "$judge"'
	(.file | split("/") | if .[0] == "sysfs" then .[1] else .[-1] end) as $card |
	judge($samples[0][$card]; "amd.metrics." + .field)' >verdicts
expect_right gpu_metrics/expected.tsv
expect_json "the false hotspot bit" samples.json '.[0]["amd-rx7600s"].all["gpu.throttled"].value == 0'
expect_json "no load or power from counters that stand still" samples.json \
	'.[0]["intel-b580"].all | .["gpu.busy"].value == null and .["gpu.power"].value == null'

kill "$daemon"
wait "$daemon"
rm -r "${drm:?}"/*

count=0
for text in "$data"/fdinfo/*.txt; do
	count=$((count + 1))
	driver=$(sed -n 's/^drm-driver:\s*//p' "$text")
	process $((100 + count)) "$(basename "$text" | cut -c1-31)"
	mkdir "root/proc/$((100 + count))/fdinfo"
	sed "s/^drm-pdev:.*/drm-pdev:\t0000:$((10 + count)):00.0/" "$text" >"root/proc/$((100 + count))/fdinfo/3"
	if [[ $text == */not-* ]]; then
		continue
	elif grep -q drm-pdev "$text"; then
		put "$drm/card$count/device" "uevent=DRIVER=$driver\nPCI_SLOT_NAME=0000:$((10 + count)):00.0"
	else
		platform_card "$count" "$driver" "$count.gpu"
	fi
done

start_daemon --sysroot root
gpuc processes --json >processes.json
expect_json "only GPUs' clients" processes.json '.[0] | length == 8 and all(.process | startswith("not-") | not)'

as_json "$data/fdinfo/expected.tsv" | jq -c --slurpfile got processes.json "$judge"'
	select(.file | startswith("not-") | not) | .status = "ok" | .file as $file |
	($got[0][] | select(.process == $file) | .values) as $values |
	(.key | capture("drm-(?<kind>engine-capacity|total-cycles|[a-z]+)-(?<part>.*)")) as $key |
	(({"engine-capacity": "capacity", "total-cycles": "total_cycles", engine: "time", cycles: "cycles",
	  maxfreq: "clock_limit", curfreq: "clock"}[$key.kind] | values | "engine.\($key.part).\(.)") //
	"memory.\($key.part).\($key.kind | sub("memory"; "resident"))") as $name |
	judge({all: $values, default: $values}; $name)' >verdicts
expect_right fdinfo/expected.tsv
