# Units, sentinels, broken files and each kind of GPU.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"

hw=hwmon/hwmon0
pci_card 0 amdgpu 1002:163F
pci_card 1 amdgpu 1002:15BF
pci_card 2 amdgpu 1002:7480 $hw/power1_input=41045000 gpu_busy_percent=50 $hw/temp1_input=54000
pci_card 3 amdgpu 1002:7480 $hw/power1_average=41045000 mem_info_vram_total=17163091968
pci_card 4 amdgpu 1002:7480 gpu_busy_percent=99 'pp_dpm_sclk=S: 19Mhz *\n0: 615Mhz'
pci_card 5 i915 8086:9B41 ../gt_act_freq_mhz=1600 ../gt_cur_freq_mhz=2250 current_link_speed=Unknown current_link_width=255
pci_card 6 nvidia 10DE:2704
pci_card 7 newcomer 1234:0001 $hw/temp1_input=-5500 "$hw/temp1_label=Core A,*" $hw/temp2_input=70000 \
	"$hw/temp2_label=Core A,*" $hw/curr1_input=2500 $hw/in3_input=12050 $hw/fan2_input=900
pci_card 8 amdgpu 1002:744C
pci_card 9 amdgpu 1002:1638
put $drm card2-DP-1/device/uevent=
platform_card 10 panthor fb000000.gpu devfreq/fb000000.gpu/cur_freq=300000000 devfreq/fb000000.gpu/load=45@300000000Hz
platform_card 11 rockchip-drm display-subsystem
platform_card 12 msm_dpu ae01000.display-controller
put root/sys/bus/platform/drivers/adreno/3d00000.gpu devfreq/3d00000.gpu/cur_freq=315000000
put root/sys/class/thermal thermal_zone0/type=soc-thermal thermal_zone0/temp=60000 \
	thermal_zone1/type=gpu-thermal thermal_zone1/temp=41500
put root/sys/class/misc/mali0/device 'uevent=DRIVER=mali\nOF_FULLNAME=/soc/mali@13000000' \
	'gpuinfo=Mali-G57 5 cores r0p1 0x9091' devfreq/13000000.mali/cur_freq=390000000

deck=$drm/card0/device/gpu_metrics phoenix=$drm/card1/device/gpu_metrics navi=$drm/card8/device/gpu_metrics
metrics $deck 128 2 2 28:2=65535 4:2=8175 42:2=688 120:8=96
metrics $phoenix 120 2 1 28:2=79
metrics $navi 120 1 3 6:2=54 16:2=0 22:2=1 112:8=$((1 << 36))
metrics $drm/card9/device/gpu_metrics 128 2 2 40:2=22 80:2=6
start_daemon --sysroot root

gpuc devices --json >devices.json
expect_json "every GPU, with or without sensors, and no connector or display" devices.json '.[0] | map(.id) ==
	[range(10) | "pci-0000:0\(.):00.0"] +
	["platform-13000000.mali", "platform-ae01000.display-controller", "platform-fb000000.gpu"]'
expect_json "names and drivers" devices.json '.[0] | .[10].name == "Arm Mali-G57" and
	.[2].driver == "amdgpu" and (.[2].name | startswith("AMD "))'

expect_sample "an unsupported field is not 655%, and the others survive" 0 'gpu.*,amd.*' \
	'.["gpu.busy"] == "unsupported" and .["gpu.temperature"] == 354.9 and .["amd.metrics.average_cpu_power"] == 0.688'
expect_sample "throttled by power alone" 0 'gpu.throttled*' '[.[]] == [1, 1, 0]'
metrics $deck 128 2 2 28:2=100
expect_sample "Van Gogh counts whole percent" 0 gpu.busy '.[] == 100'
for activity in 79 8775 79; do
	metrics $phoenix 120 2 1 28:2=$activity
	expect_sample "Phoenix counts hundredths: $activity" 1 gpu.busy ".[] == $activity / 100"
done
expect_sample "Renoir in watts" 9 gpu.power,memory.clock '[.[]] == [22, "unsupported"]'
metrics $drm/card9/device/gpu_metrics 128 2 2 40:2=21500
expect_sample "Renoir in milliwatts" 9 gpu.power '.[] == 21.5'

expect_sample "a cool GPU is not throttled" 8 'gpu.throttled*' '[.[]] == [0, 0, 0]'
metrics $navi 120 1 3 6:2=110 112:8=$((1 << 36))
expect_sample "a hot one is" 8 'gpu.throttled*' '[.[]] == [1, 0, 1]'
metrics $navi 80 1 0 16:2=61 34:2=150 74:1=16 75:1=80
expect_sample "table 1.0" 8 'gpu.temperature,gpu.power,pcie.*' '[.[]] == [334.15, 150, 8e9, 16]'
metrics $navi 360 1 5 4:2=70 10:2=600 12:2=97 312:2=2100
expect_sample "table 1.5" 8 gpu.busy,gpu.clock,gpu.temperature_hotspot '[.[]] == [97, 2.1e9, 343.15]'
metrics $navi 120 1 10 16:2=50
expect_sample "an unknown version" 8 gpu.busy '.[] == "unsupported"'
metrics $navi 120 1 3 16:2=50
truncate -s 60 $navi
expect_sample "a table cut short" 8 gpu.busy '.[] == "failed"'

expect_sample "power from power1_input" 2 gpu.power '.[] == 41.045'
expect_sample "power from power1_average, and more than 32 bits" 3 gpu.power,memory.total '[.[]] == [41.045, 17163091968]'
expect_sample "neither, and a twin card's own numbers" pci-0000:04:00.0 'gpu.*' \
	'(has("gpu.power") | not) and .["gpu.busy"] == 99 and .["gpu.clock"] == 19e6'
expect_sample "actual and requested clocks, and no link" 5 'gpu.*,pcie.*' '. == {"gpu.clock": 1.6e9,
	"gpu.clock_requested": 2.25e9, "pcie.speed": "unsupported", "pcie.lanes": "unsupported"}'
expect_sample "any driver's hwmon" 7 'hwmon.*' '. == {"hwmon.temperature.core_a__": 267.65,
	"hwmon.temperature.core_a___2": 343.15, "hwmon.current.1": 2.5, "hwmon.voltage.3": 12.05, "hwmon.fan.2": 900}'
expect_sample "kbase" 10 'gpu.*' '. == {"gpu.clock": 390e6, "gpu.temperature": 314.65}'
expect_sample "Adreno" 11 gpu.clock '.[] == 315e6'
expect_sample "Mali" 12 'gpu.*' '. == {"gpu.busy": 45, "gpu.clock": 300e6, "gpu.temperature": 314.65}'

# One stream sees all of these, with good readings between them.
gpuc sample --device 2 -c gpu.busy --period 100ms --json >stream.json &
last_is() { tail -n 1 stream.json >last.json && has_line last.json "plain[] == $1"; }
for case in 4294967295=unsupported 18446744073709551615=unsupported 101=failed -1=failed =failed 5x=failed '5 0=failed' gone=failed; do
	put $drm/card2/device 'gpu_busy_percent= 50\r'
	wait_until last_is 50
	put $drm/card2/device "gpu_busy_percent=${case%=*}"
	[[ $case != gone=* ]] || rm $drm/card2/device/gpu_busy_percent
	wait_until last_is "\"${case#*=}\""
done
kill $!
expect_json "no wrong number, and each is marked as a point" stream.json \
	'map(.values["gpu.busy"] | select(.value != null) | [.value, .flags]) | unique == [[50, ["point"]]]'

kill "$daemon"
wait "$daemon"
rm -r "${drm:?}"/*
put $drm/card0/device 'uevent=DRIVER=amdgpu\nPCI_ID=1002:163F' current_link_width=16
put $drm/card1/device vendor=0x1002 device=0x163f
metrics $deck 128 2 2 28:2=100
cp $deck $drm/card1/device
pci_card 2 amdgpu 1002:74A1 $hw/temp2_input=45000 $hw/temp2_label=junction
metrics $drm/card2/device/gpu_metrics 120 1 10
pci_card 3 amdgpu 1002:74B5
metrics $drm/card3/device/gpu_metrics 1664 1 6 10:2=610 12:2=96 264:2=2100 40:4=1 44:4=1
pci_card 4 amdgpu 1002:75A0
metrics $drm/card4/device/gpu_metrics 3872 1 8 10:2=990 12:2=97 296:2=2200
pci_card 5 amdgpu 1002:74A1
tag() { echo $(($1 << 20 | $2 << 10 | $3)); } # TYPE ID COUNT
metrics $drm/card5/device/gpu_metrics 64 1 9 4:4=4 "8:8=$(tag 6 29 2)" "32:8=$(tag 2 33 2)" 40:2=2300 \
	"44:8=$(tag 2 3 1)" 52:2=700 "54:8=$(tag 2 4 1)" 62:2=98
reason=tile0/gt0/freq0/throttle/reason
pci_card 6 xe 8086:E20B ${reason}_{pl1,pl4,thermal,prochot}=0 ${reason}_pl2=1
pci_card 7 i915 8086:56A5 ../gt/gt0/throttle_reason_{pl1=0,thermal=0,vr_thermalert=1}
pci_card 8 nouveau 10DE:1184 $hw/pwm1=40 $hw/temp1_input=-19
platform_card 10 '' amdgpu_xcp_0 drm/renderD129/dev=
platform_card 11 '' vgem drm/renderD130/dev=
platform_card 12 msm_dpu ae02000.display-controller
platform_card 13 adreno 3d00000.gpu drm/renderD131/dev=
put root/sys/bus/platform/drivers/adreno/3d00000.gpu drm/renderD131/dev=
rm -r root/sys/class/misc
start_daemon --sysroot root
gpuc devices --json >devices.json
expect_json "a node without a GPU of its own is no device" devices.json \
	'.[0] | map(.id | select(startswith("platform"))) == ["platform-3d00000.gpu"]'
expect_sample "a copy without an address keeps its chip's scale" pci-card0 gpu.busy,pcie.lanes '[.[]] == [100, 16]'
expect_sample "so does one with only the ids' files" pci-card1 gpu.busy '.[] == 100'
expect_sample "an Instinct with a newer table has a temperature" pci-0000:02:00.0 gpu.temperature '.[] == 318.15'
expect_sample "table 1.6" pci-0000:03:00.0 gpu.busy,gpu.clock,gpu.power,gpu.throttled '[.[]] == [96, 2.1e9, 610, 0]'
expect_sample "table 1.8" pci-0000:04:00.0 gpu.busy,gpu.clock,gpu.power '[.[]] == [97, 2.2e9, 990]'
expect_sample "table 1.9" pci-0000:05:00.0 gpu.busy,gpu.clock,gpu.power,memory.clock \
	'[.[]] == [98, 2.3e9, 700, "unsupported"]'
expect_sample "any of xe's power limits throttles" pci-0000:06:00.0 'gpu.throttled_*' '[.[]] == [1, 0]'
expect_sample "any of i915's thermal ones" pci-0000:07:00.0 'gpu.throttled_*' '[.[]] == [0, 1]'
expect_sample "nouveau's fan and its errno" pci-0000:08:00.0 fan.duty,gpu.temperature '[.[]] == [40, "failed"]'
