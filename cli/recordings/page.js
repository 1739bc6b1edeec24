/* SPDX-License-Identifier: MIT */
/* Draws the report. Text from the recording only ever becomes a text node. */
const report = JSON.parse(document.getElementById("data").textContent);

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
const PASS_COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d8cb2a"];
const MARGIN = { left: 58, right: 8, top: 12, bottom: 22 };
const NO_MARGIN = { left: 0, right: 0, top: 2, bottom: 2 };
const ZOOM_POINTS = 60;

function element(name, properties, ...children) {
	const node = Object.assign(document.createElement(name), properties);
	node.append(...children.flat().filter((child) => child || child === 0));
	return node;
}

const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const faint = (text) => element("p", { className: "faint" }, text);
const swatch = (color) => element("span", { className: "swatch", style: `background: ${color}` });
const keyed = ({ color, name }) => element("span", {}, color && swatch(color), name);
const legend = (items) => element("div", { className: "legend" }, items.map(keyed));
const card = (title, extras, ...body) =>
	element("section", { className: "card" },
		element("header", {}, element("h2", {}, title), extras), ...body);

function table(headings, rows, className = "") {
	const head = element("tr", {}, headings.map((text) => element("th", {}, text)));
	return element("div", { className: `scroll ${className}` },
		element("table", {}, element("thead", {}, head), element("tbody", {}, rows)));
}

const row = (cells, properties) =>
	element("tr", properties, cells.map((cell) => element("td", {}, cell)));

/* Numbers */

const fixed = (number, digits, unit = "") => (number == null ? "–" : number.toFixed(digits) + unit);
const ms = (number) => fixed(number, number < 1 ? 3 : number < 100 ? 2 : 1, " ms");
const percent = (share) => fixed(share == null ? null : 100 * share, 1, "%");
const count = (number) => number.toLocaleString("en");

function quantity(number, unit) {
	const decimal = (symbol) => [1000, ["", "k", "M", "G", "T"].map((prefix) => prefix + symbol)];
	const binary = (symbol) => [1024, ["", "Ki", "Mi", "Gi", "Ti"].map((prefix) => prefix + symbol)];
	const [step, symbols] = {
		bytes: binary("B"), bytes_per_second: binary("B/s"), hertz: decimal("Hz"),
		cycles: decimal("cyc"), joules: decimal("J"), watts: decimal("W"), volts: decimal("V"),
		amps: decimal("A"), nanoseconds: [1000, ["ns", "µs", "ms", "s"]], rpm: [1, ["rpm"]],
	}[unit] ?? decimal("");
	let index = 0;

	if (number == null || unit === "percentage") return fixed(number, 1, "%");
	if (unit === "kelvin") return fixed(number - 273.15, 1, " °C");
	for (; Math.abs(number) >= step && index + 1 < symbols.length; index++) number /= step;
	return `${Number(number.toPrecision(Math.abs(number) < 1000 ? 3 : 4))} ${symbols[index]}`.trim();
}

function ticks(low, high, wanted) {
	const rough = (high - low) / wanted, power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
	const first = Math.ceil(low / step), length = Math.floor(high / step) - first + 1;
	return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/* Charts */

const tip = element("div", { className: "tip", hidden: true });

function showTip(event, title, lines) {
	tip.replaceChildren(element("b", {}, title),
		...lines.map((line) => element("div", {}, keyed(line), element("span", {}, line.text))));
	tip.hidden = false;
	const fits = event.clientX + 16 + tip.offsetWidth < innerWidth;
	tip.style.left = `${Math.max(event.clientX + (fits ? 16 : -16 - tip.offsetWidth), 0)}px`;
	tip.style.top = `${Math.min(event.clientY + 12, innerHeight - tip.offsetHeight)}px`;
}

/* A canvas that stays sharp. `paint` gets its context, and the box inside the margin. */
function chart(label, height, margin, paint) {
	const canvas = element("canvas", { style: `height: ${height}px`, role: "img", ariaLabel: label });
	const box = () => ({
		left: margin.left, width: canvas.clientWidth - margin.left - margin.right,
		top: margin.top, height: height - margin.top - margin.bottom,
	});

	canvas.draw = () => {
		const context = canvas.getContext("2d");
		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = height * devicePixelRatio;
		context.scale(devicePixelRatio, devicePixelRatio);
		context.font = "12px system-ui, sans-serif";
		if (box().width > 0) paint(context, box());
	};
	canvas.shareAt = (event) => Math.min(Math.max((event.offsetX - margin.left) / box().width, 0), 0.9999);
	canvas.addEventListener("pointerleave", () => (tip.hidden = true));
	new ResizeObserver(canvas.draw).observe(canvas);
	return canvas;
}

function fillRect(context, color, ...rectangle) {
	context.fillStyle = color;
	context.fillRect(...rectangle);
}

function drawLabel(context, text, x, y, align) {
	Object.assign(context, { fillStyle: theme("faint"), textAlign: align });
	context.fillText(text, x, y);
}

/* Returns what maps a value to its height. */
function drawScale(context, box, high, unit) {
	const y = (value) => box.top + box.height * (1 - value / high);

	for (const tick of ticks(0, high, box.height / 36)) {
		fillRect(context, theme("line"), box.left, Math.round(y(tick)), box.width, 1);
		drawLabel(context, `${count(tick)}${unit}`, box.left - 6, y(tick) + 4, "right");
	}
	return y;
}

/* The stretch of frames or samples on show, which all of a run's charts share. */
class Timeline {
	charts = [];

	constructor(run) {
		this.length = run.frames ?? run.samples;
		this.plot = run.plot;
		this.reset = element("button", { onclick: () => this.zoom(0, this.length) }, "Show all");
		this.zoom(0, this.length);
	}

	zoom(from, to) {
		const span = Math.min(Math.max(to - from, 8 * this.plot.stride), this.length);
		this.from = Math.round(Math.min(Math.max((from + to - span) / 2, 0), this.length - span));
		this.to = this.from + Math.round(span);
		this.reset.hidden = span >= this.length;
		this.draw();
	}

	reveal(position) {
		const reach = (ZOOM_POINTS * this.plot.stride) / 2;
		this.cursor = position + 0.5;
		this.zoom(position - reach, position + reach);
		this.charts[0].scrollIntoView({ block: "center", behavior: "smooth" });
	}

	draw() {
		for (const canvas of this.charts) canvas.draw();
	}

	/* The indexes of the points on show, in a series whose points each cover `stride` positions. */
	visible(stride) {
		const first = Math.floor(this.from / stride);
		return Array.from({ length: Math.ceil(this.to / stride) - first }, (_, index) => first + index);
	}

	title(position, stride) {
		const point = Math.floor(position / this.plot.stride), index = this.plot.indexes?.[point];
		const time = fixed(this.plot.seconds[point], 2, " s");

		if (index == null) return time;
		return stride > 1 ? `${stride} frames near ${index}, ${time}` : `Frame ${index}, ${time}`;
	}

	drawAxis(context, box, x) {
		for (const tick of ticks(this.from, this.to - 1, box.width / 110).filter(Number.isInteger)) {
			const point = Math.floor(tick / this.plot.stride);
			const last = Math.min((point + 1) * this.plot.stride, this.length) - 1;
			const text = count(this.plot.indexes[point] - (last - tick));
			const half = context.measureText(text).width / 2;
			drawLabel(context, text, Math.min(x(tick + 0.5), box.left + box.width - half),
				box.top + box.height + 16, "center");
		}
	}

	/* `describe` gives the lines of the tip for one point. */
	add(label, height, margin, stride, paint, describe) {
		const canvas = chart(label, height, margin, (context, box) => {
			const x = (position) => box.left +
				box.width * Math.min(Math.max((position - this.from) / (this.to - this.from), 0), 1);
			const band = (from, to) => [x(from), box.top, Math.max(x(to) - x(from), 1), box.height];

			if (margin === MARGIN) this.drawAxis(context, box, x);
			paint(context, box, x, this.visible(stride));
			context.globalAlpha = this.anchor == null ? 0.5 : 0.15;
			if (this.cursor != null) {
				const ends = [this.anchor ?? this.cursor, this.cursor].sort((a, b) => a - b);
				fillRect(context, theme("text"), ...band(...ends));
			}
		});
		this.listen(canvas, stride, describe);
		this.charts.push(canvas);
		return canvas;
	}

	listen(canvas, stride, describe) {
		const at = (event) => this.from + canvas.shareAt(event) * (this.to - this.from);

		canvas.onpointerdown = (event) => {
			this.anchor = this.cursor = at(event);
			canvas.setPointerCapture(event.pointerId);
		};
		canvas.onpointermove = (event) => {
			this.cursor = at(event);
			showTip(event, this.title(this.cursor, stride), describe(Math.floor(this.cursor / stride)));
			this.draw();
		};
		canvas.onpointerup = (event) => {
			const ends = [this.anchor ?? at(event), at(event)].sort((a, b) => a - b);
			this.anchor = null;
			if (ends[1] - ends[0] > (this.to - this.from) / 200) this.zoom(...ends);
		};
		canvas.onpointerleave = () => {
			this.anchor = this.cursor = null;
			this.draw();
		};
		canvas.ondblclick = () => this.zoom(0, this.length);
	}
}

const peaks = (series) => series.max ?? series.mean;
const highest = (points, ...arrays) =>
	Math.max(...arrays.flatMap((values) => points.map((point) => values[point] ?? -Infinity)));

/* The line breaks where nothing was measured. Where a point merges frames, a band shows its peak. */
function drawSeries(context, series, points, x, y, color) {
	const { mean, max, stride } = series;

	context.globalAlpha = 0.4;
	for (const point of points.filter((index) => max?.[index] != null)) {
		const left = x(point * stride), width = Math.max(x((point + 1) * stride) - left, 1);
		fillRect(context, color, left, y(max[point]), width, y(mean[point]) - y(max[point]));
	}
	Object.assign(context, { globalAlpha: 1, strokeStyle: color, lineWidth: 1.4, lineJoin: "round", lineCap: "round" });
	context.beginPath();
	for (const point of points.filter((index) => mean[index] != null)) {
		const place = [x((point + 0.5) * stride), y(mean[point])];
		if (point === points[0] || mean[point - 1] == null) context.moveTo(place[0] - 0.5, place[1]);
		context.lineTo(...place);
	}
	context.stroke();
}

function tipLine(series, point, format) {
	const peak = series.max?.[point] != null ? `, peak ${format(series.max[point])}` : "";
	return { ...series, text: series.mean[point] == null ? "not measured" : format(series.mean[point]) + peak };
}

/* Sections */

const timeSeries = (run) => [
	{ ...run.plot.cpu, name: "Frame time", color: "var(--cpu)", key: "cpu" },
	{ ...run.plot.gpu, name: "GPU time", color: "var(--gpu)", key: "gpu" },
];
const passSeries = (run) => run.plot.passes.map((pass, index) => ({ ...pass, color: PASS_COLORS[index] }));

function frameChart(run, timeline, describe) {
	const { stride, stutters } = run.plot, times = timeSeries(run);

	return timeline.add("Frame times", 250, MARGIN, stride, (context, box, x, points) => {
		const y = drawScale(context, box, Math.max(highest(points, ...times.map(peaks)), 0.001) * 1.05, " ms");

		for (const series of times) drawSeries(context, series, points, x, y, theme(series.key));
		context.fillStyle = theme("bad");
		for (const point of points.filter((index) => stutters[index] != null)) {
			context.beginPath();
			context.arc(x((point + 0.5) * stride), y(stutters[point]), 3, 0, 2 * Math.PI);
			context.fill();
		}
	}, describe);
}

/* Means are stacked. A mean hides a spike, so a dash marks each peak that rises above the stack. */
function passChart(run, timeline, describe) {
	const { stride, gpu } = run.plot, passes = passSeries(run);
	const totals = gpu.mean.map((_, point) => passes.reduce((sum, pass) => sum + pass.mean[point], 0));

	return timeline.add("GPU time by pass", 190, MARGIN, stride, (context, box, x, points) => {
		const high = Math.max(highest(points, totals, gpu.mean, ...passes.map(peaks)), 0.001) * 1.05;
		const y = drawScale(context, box, high, " ms"), rest = theme("line");

		for (const point of points) {
			const left = Math.floor(x(point * stride)), room = Math.floor(x((point + 1) * stride)) - left;
			const width = room > 6 ? room - 1 : Math.max(room, 1);
			let base = 0;

			fillRect(context, rest, left, y(gpu.mean[point]), width, y(0) - y(gpu.mean[point]));
			for (const { mean, max, color } of passes) {
				fillRect(context, color, left, y(base + mean[point]), width, y(0) - y(mean[point]));
				if (max?.[point] > totals[point]) fillRect(context, color, left, y(max[point]), Math.max(width, 2), 3);
				base += mean[point];
			}
		}
	}, describe);
}

function timelineCard(run, timeline) {
	const passes = passSeries(run), times = timeSeries(run), { stride } = run.plot;
	const describe = (point) => [...times, ...passes].map((series) => tipLine(series, point, ms));
	const merged = stride > 1 ? ` Each point is the mean of ${stride} frames, with their peak above it.` : "";

	return card("Frames", [timeline.reset, legend([...times, { name: "Stutter", color: "var(--bad)" }])],
		frameChart(run, timeline, describe),
		passes.length > 0 && [
			element("header", {}, element("h2", {}, "GPU time by pass"), legend(passes)),
			passChart(run, timeline, describe),
		],
		faint(`Drag to zoom, and double-click to show all.${merged}`));
}

function stutterCard(run, timeline) {
	const colors = new Map(passSeries(run).map((pass) => [pass.name, pass.color]));
	const rows = run.stutters.map((stutter) => {
		const reveal = () => timeline.reveal(stutter.position);
		const blame = keyed({ name: stutter.blame, color: colors.get(stutter.pass) });

		return row([blame, count(stutter.frameIndex), ms(stutter.frameTimeMs), ms(stutter.usualMs)],
			{ tabIndex: 0, onclick: reveal, onkeydown: (event) => event.key === "Enter" && reveal() });
	});

	return card("Worst stutters", faint("Click one to see it"), table(["To blame", "Frame", "Took", "Usual"], rows, "stutters"));
}

function passCard(run) {
	const colors = new Map(passSeries(run).map((pass) => [pass.name, pass.color]));
	const nested = run.passes.some((pass) => pass.withNestedMs > pass.meanMs);
	const rows = run.passes.map((pass) => {
		const style = `width: ${100 * Math.min(pass.share, 1)}%; background: ${colors.get(pass.name) ?? "var(--faint)"}`;

		return row([
			[pass.name, element("div", { className: "bar", style })], ms(pass.meanMs),
			...(nested ? [ms(pass.withNestedMs)] : []), percent(pass.share), ms(pass.maxMs),
			element("span", { className: pass.stutters ? "blamed" : "" }, count(pass.stutters)),
		]);
	});
	const headings = ["Pass", "A frame", ...(nested ? ["With nested"] : []), "Share", "Max", "Stutters"];

	return card("Costliest passes", rows.length < run.passCount && faint(`${rows.length} of ${run.passCount}`),
		table(headings, rows, "passes"));
}

function histogramCard(run) {
	const { histogram } = run.plot, bins = histogram.cpu.length, times = timeSeries(run);
	const canvas = chart("Histogram of frame times", 240, MARGIN, (context, box) => {
		const y = drawScale(context, box, Math.max(...histogram.cpu, ...histogram.gpu, 5) * 1.05, "");
		const x = (bin) => box.left + (box.width * bin) / bins;

		for (const tick of ticks(0, (bins - 2) * histogram.binMs, box.width / 80))
			drawLabel(context, `${tick} ms`, x(tick / histogram.binMs), y(0) + 16, "center");
		context.globalAlpha = 0.75;
		for (const { key } of times) {
			for (const [bin, frames] of histogram[key].entries()) {
				const height = frames && Math.max(y(0) - y(frames), 2);
				fillRect(context, theme(key), x(bin), y(0) - height, x(1) - x(0) - 1, height);
			}
		}
	});

	canvas.onpointermove = (event) => {
		const bin = Math.floor(canvas.shareAt(event) * bins);
		const end = bin + 1 < bins ? `to ${ms((bin + 1) * histogram.binMs)}` : "and longer";
		showTip(event, `${ms(bin * histogram.binMs)} ${end}`,
			times.map((series) => ({ ...series, text: `${count(histogram[series.key][bin])} frames` })));
	};
	return card("Histogram", legend(times), canvas);
}

function percentileCard(run) {
	const names = { mean: "Mean", p50: "Median", p90: "90%", p95: "95%", p99: "99%", p999: "99.9%", max: "Max" };
	const rows = Object.entries(names).map(([key, name]) => row([name, ms(run.cpuFrameTimeMs[key]), ms(run.timeMs[key])]));

	return card("Percentiles", null, table(["", "Frame time", "GPU time"], rows));
}

function counterTrack(counter, timeline) {
	const series = { ...counter.plot, name: counter.name };
	const low = Math.min(counter.min, counter.unit === "kelvin" ? Infinity : 0);

	return timeline.add(counter.name, 36, NO_MARGIN, series.stride, (context, box, x, points) => {
		const y = (value) => box.top + box.height * (1 - (value - low) / (counter.max - low || 1));
		drawSeries(context, series, points, x, y, theme("gpu"));
	}, (point) => [tipLine(series, point, (number) => quantity(number, counter.unit))]);
}

function counterCard(run, timeline) {
	const rows = run.counters.map((counter) => {
		const show = (number) => quantity(number, counter.unit);
		const estimate = (number) => (counter.status === "estimated" && number != null ? "~" : "") + show(number);

		return row([
			element("span", { title: counter.description ?? "" }, counter.name),
			counter.mean == null ? counter.status.replace("_", " ") : estimate(counter.mean),
			show(counter.min), show(counter.max), estimate(counter.total), percent(counter.coverage),
			counter.plot && counterTrack(counter, timeline),
		]);
	});
	const shown = rows.length < run.counterCount ? `${rows.length} of ${run.counterCount}. ` : "";

	return card("Counters", [!run.frames && timeline.reset, faint(`${shown}~ marks an estimate from part of the run`)],
		table(["Counter", "Mean", "Min", "Max", "Total", "Coverage", ""], rows, "tall tracks"));
}

function heatColor(level) {
	const stops = report.heatColors, place = level * (stops.length - 1);
	const step = Math.min(Math.max(Math.floor(place), 0), stops.length - 2);
	return `rgb(${stops[step].map((part, index) => part + (stops[step + 1][index] - part) * (place - step))})`;
}

function heatCanvas(map) {
	const scale = Math.min(860 / map.width, 560 / map.height);
	const canvas = element("canvas", {
		width: Math.ceil(map.width * scale), height: Math.ceil(map.height * scale), role: "img", ariaLabel: map.caption,
	});
	const context = canvas.getContext("2d");
	const x = (column) => Math.round(column * map.regionWidth * scale);
	const y = (line) => Math.round(line * map.regionHeight * scale);

	for (const [index, value] of map.values.entries()) {
		const column = index % map.columns, line = Math.floor(index / map.columns);
		fillRect(context, value == null ? "grey" : heatColor((value - map.low) / (map.high - map.low)),
			x(column), y(line), x(column + 1) - x(column), y(line + 1) - y(line));
	}
	Object.assign(context, { font: "bold 12px sans-serif", textAlign: "center", textBaseline: "middle", strokeStyle: "#fff", fillStyle: "#000", lineWidth: 3 });
	for (const [index, spot] of map.hotSpots.entries())
		for (const paint of ["strokeText", "fillText"]) context[paint](index + 1, x(spot.column + 0.5), y(spot.row + 0.5));

	canvas.onpointerleave = () => (tip.hidden = true);
	canvas.onpointermove = (event) => {
		const pixels = map.width / canvas.clientWidth;
		const column = Math.floor((event.offsetX * pixels) / map.regionWidth);
		const line = Math.floor((event.offsetY * pixels) / map.regionHeight);
		showTip(event, `Region at x ${column * map.regionWidth}, y ${line * map.regionHeight}`,
			[{ name: map.counter, text: quantity(map.values[line * map.columns + column], map.unit) }]);
	};
	return canvas;
}

function heatmapView(map) {
	const gradient = report.heatColors.map((color) => `rgb(${color})`);

	return [faint(map.caption), element("div", { className: "heat" }, heatCanvas(map),
		element("aside", {},
			element("div", { className: "scale", style: `background: linear-gradient(90deg, ${gradient})` }),
			element("div", { className: "ends faint" }, [map.low, map.high].map((end) => element("span", {}, quantity(end, map.unit)))),
			element("p", {}, element("b", {}, map.hotSpots.length ? "Costliest regions" : "Every region costs the same")),
			element("ol", {}, map.hotSpots.map((spot) => element("li", {}, spot.cost, faint(spot.place))))))];
}

function heatmapCard() {
	const view = element("div", {}, heatmapView(report.heatmaps[0]));
	const choice = element("select", {
		ariaLabel: "Counter and pass",
		onchange: () => view.replaceChildren(...heatmapView(report.heatmaps[choice.selectedIndex])),
	}, report.heatmaps.map((map) => element("option", {}, `${map.counter} in ${map.pass}`, map.layer > 0 && `, layer ${map.layer}`)));

	return card("Heat map", choice, view);
}

function figures(run) {
	const items = [
		["Frame rate", fixed(run.fps, 1, " fps")], ["1% low", fixed(run.low1Fps, 1, " fps")],
		["0.1% low", fixed(run.low01Fps, 1, " fps")], ["Median GPU time", ms(run.timeMs.p50)],
		["GPU busy", percent(run.gpuBusy)], ["Stutters", count(run.stutterCount)],
	];
	return element("div", { className: "figures" }, items.map(([name, value]) =>
		element("div", { className: "card" }, element("span", { className: "faint" }, name), element("b", {}, value))));
}

function programView(run, timeline) {
	const sentences = [...run.findings.map((text) => element("p", {}, text)), ...run.notes.map(faint)];

	return [
		sentences.length > 0 && element("section", { className: `card findings ${run.stutterCount ? "bad" : ""}` }, sentences),
		figures(run),
		timelineCard(run, timeline),
		element("div", { className: "pair" }, run.passes.length > 0 && passCard(run), run.stutters.length > 0 && stutterCard(run, timeline)),
		element("div", { className: "pair" }, histogramCard(run), percentileCard(run)),
	];
}

function runView(run) {
	const timeline = new Timeline(run);
	const length = `${count(timeline.length)} ${run.frames ? "frames" : "samples"} in ${fixed(run.seconds, 1, " s")}`;
	const facts = run.frames ? [`pid ${run.pid}`, run.deviceName] : [run.device];

	return element("div", {},
		element("h1", {}, run.process ?? run.deviceName),
		faint([...facts, length, report.created].filter(Boolean).join(" · ")),
		report.command && faint(element("code", {}, report.command)),
		report.notes.map((text) => element("p", { className: "blamed" }, text)),
		run.frames && programView(run, timeline),
		run.counters.length > 0 && counterCard(run, timeline));
}

const runs = [...report.programs, ...report.devices];
const main = element("main");
const tabs = runs.map((run, index) =>
	element("button", { onclick: () => show(index) }, run.frames ? `${run.process} (${run.pid})` : run.deviceName));

function show(index) {
	tabs.forEach((tab, other) => (tab.ariaPressed = other === index));
	document.title = `${runs[index].process ?? runs[index].deviceName} – gpuc report`;
	main.replaceChildren(runView(runs[index]));
}

document.body.append(element("nav", { hidden: runs.length < 2 }, tabs), main, tip);
if (runs.length > 0) show(0);
if (report.heatmaps.length > 0) main.after(heatmapCard());
matchMedia("(prefers-color-scheme: dark)").onchange = () =>
	document.querySelectorAll("canvas").forEach((canvas) => canvas.draw?.());
