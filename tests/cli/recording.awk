# Writes a made-up recording with known faults: awk -f recording.awk [-v NAME=VALUE]...
#
#   frames   how many (600)           seed     of the noise, which neighbouring frames share (1)
#   scale    of every time (1)        noise    its size, as a share of the time (0.03)
#   scene    that pass's time (4)     spike    every so many frames, "shadows" takes 20 ms more
#   hitch    every so many frames, the CPU takes 30 ms more
#
# The GPU limits the frame rate, and the CPU learns of a slow frame one frame later.

function uniform() {
	seed = seed * 16807 % 2147483647
	return seed / 2147483647
}

function range(label, kind, depth, begin, time) {
	return sprintf("{\"label\":\"%s\",\"kind\":\"%s\",\"depth\":%d,\"beginTime\":%.6f,\"timeMs\":%.6f}",
		label, kind, depth, begin, time)
}

function value(name, unit, number) {
	return sprintf("\"%s\":{\"value\":%s,\"unit\":\"%s\",\"status\":\"%s\",\"coverage\":%d}", name,
		number < 0 ? "null" : number, unit, number < 0 ? "not_scheduled" : "ok", number >= 0)
}

BEGIN {
	if (frames == "") frames = 600
	if (scale == "") scale = 1
	if (scene == "") scene = 4
	if (noise == "") noise = 0.03
	seed = (seed + 1) * 48271

	printf "{\"type\":\"header\",\"format\":\"gpuc\",\"version\":1,\"command\":[\"./game\",\"--demo\"],"
	printf "\"devices\":[{\"id\":\"test-0\",\"name\":\"Made-up GPU\",\"driver\":\"none\"}],"
	print "\"counters\":[{\"name\":\"memory.read_bytes\",\"unit\":\"bytes\",\"combine\":\"sum\"}]}"

	end = 81250
	gpu = (2 + scene) * scale
	for (i = 0; i < frames; i++) {
		drift = 0.9 * drift + (uniform() - 0.5) * 1.51
		speed = scale * (1 + noise * drift)
		interval = gpu + 0.5 * scale + (hitch && i % hitch == hitch - 1 ? 30 : 0)
		shadows = 1.5 * speed + (spike && i % spike == spike - 10 ? 20 : 0)
		gpu = shadows + (scene + 0.5) * speed
		begin = end + 0.1
		end += interval

		printf "{\"type\":\"frame\",\"pid\":4196,\"process\":\"game\",\"device\":\"test-0\","
		printf "\"frameIndex\":%d,\"frameBeginTime\":%.6f,\"timeMs\":%.6f,", i, begin, gpu
		printf "\"renderedViewCount\":2,\"uiViewCount\":1,\"timeStatus\":\"ok\",\"timeCoverage\":1,"
		printf "\"cpuFrameTimeMs\":%s,\"frameEndTime\":%.6f,", i ? sprintf("%.6f", interval) : "null", end
		printf "\"gpuStartTime\":%.6f,\"gpuEndTime\":%.6f,", end, end + gpu + 0.25
		printf "\"delimiter\":\"present\",\"viewMethod\":\"inferred\",\"flags\":[],"
		printf "\"values\":{%s},", value("memory.read_bytes", "bytes", i % 2 ? -1 : 1048576)
		printf "\"ranges\":[%s,%s,%s]}\n", range("shadows", "pass", 0, end, shadows),
			range("scene", "pass", 0, end + shadows + 0.1, scene * speed),
			range("ui", "pass", 0, end + shadows + scene * speed + 0.2, 0.5 * speed)
	}
}
