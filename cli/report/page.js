/* SPDX-License-Identifier: MIT */
/* Lays out the report. It follows page-parts.js and page-charts.js in one script. */
const report = JSON.parse(document.getElementById("data").textContent);

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
const PASS_COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d8cb2a"];

const timeSeries = (run) => [
	{ ...run.plot.cpu, name: "Frame time", color: "var(--cpu)", key: "cpu" },
	{ ...run.plot.gpu, name: "GPU time", color: "var(--gpu)", key: "gpu" },
];
const passSeries = (run) =>
	run.plot.passes.map((pass, index) => ({ ...pass, color: PASS_COLORS[index] }));

function frameChart(run, timeline, describe) {
	const { stride, stutters } = run.plot,
		times = timeSeries(run);

	return timeline.add(
		"Frame times",
		250,
		MARGIN,
		stride,
		(context, box, x, points) => {
			const y = drawScale(
				context,
				box,
				Math.max(highest(timeline.scaling(points), ...times.map(peaks)), 0.001) * 1.05,
				" ms",
			);

			for (const series of times)
				drawSeries(context, series, points, x, y, theme(series.key));
			context.fillStyle = theme("bad");
			for (const point of points.filter((index) => stutters[index] != null)) {
				context.beginPath();
				context.arc(x((point + 0.5) * stride), y(stutters[point]), 3, 0, 2 * Math.PI);
				context.fill();
			}
		},
		describe,
	);
}

/* Means are stacked. A mean hides a spike, so a stem shows each peak that rises above the stack. */
function passChart(run, timeline, describe) {
	const { stride, gpu } = run.plot,
		passes = passSeries(run);
	const totals = gpu.mean.map((_, point) =>
		passes.reduce((sum, pass) => sum + pass.mean[point], 0),
	);

	return timeline.add(
		"GPU time by pass",
		190,
		MARGIN,
		stride,
		(context, box, x, points) => {
			const high =
				Math.max(
					highest(timeline.scaling(points), totals, gpu.mean, ...passes.map(peaks)),
					0.001,
				) * 1.05;
			const y = drawScale(context, box, high, " ms"),
				rest = theme("line");

			for (const point of points) {
				const left = Math.floor(x(point * stride)),
					room = Math.floor(x((point + 1) * stride)) - left;
				const width = room > 6 ? room - 1 : Math.max(room, 1);
				let base = 0;

				fillRect(context, rest, left, y(gpu.mean[point]), width, y(0) - y(gpu.mean[point]));
				for (const { mean, max, color } of passes) {
					fillRect(
						context,
						color,
						left,
						y(base + mean[point]),
						width,
						y(0) - y(mean[point]),
					);
					if (max?.[point] > totals[point])
						fillRect(
							context,
							color,
							left + width / 2 - 1,
							y(max[point]),
							2,
							y(totals[point]) - y(max[point]),
						);
					base += mean[point];
				}
			}
		},
		describe,
	);
}

function timelineCard(run, timeline) {
	const passes = passSeries(run),
		times = timeSeries(run),
		{ stride } = run.plot;
	const describe = (point) => [...times, ...passes].map((series) => tipLine(series, point, ms));
	const merged =
		stride > 1 ? ` Each point is the mean of ${stride} frames, with their peak above it.` : "";

	return card(
		"Frames",
		[timeline.reset, legend([...times, { name: "Stutter", color: "var(--bad)" }])],
		frameChart(run, timeline, describe),
		passes.length > 0 && [
			element("header", {}, element("h2", {}, "GPU time by pass"), legend(passes)),
			passChart(run, timeline, describe),
		],
		faint(`Drag to zoom, and double-click to show all. Start-up may run off the top.${merged}`),
	);
}

function stutterCard(run, timeline) {
	const colors = new Map(passSeries(run).map((pass) => [pass.name, pass.color]));
	const rows = run.stutters.map((stutter) => {
		const reveal = () => timeline.reveal(stutter.position);
		const blame = keyed({ name: stutter.blame, color: colors.get(stutter.pass) });

		return row(
			[blame, count(stutter.frameIndex), ms(stutter.frameTimeMs), ms(stutter.usualMs)],
			{
				tabIndex: 0,
				onclick: reveal,
				onkeydown: (event) => event.key === "Enter" && reveal(),
			},
		);
	});

	return card(
		"Worst stutters",
		faint("Click one to see it"),
		table(["To blame", "Frame", "Took", "Usual"], rows, "stutters"),
	);
}

function passCard(run) {
	const colors = new Map(passSeries(run).map((pass) => [pass.name, pass.color]));
	const nested = run.passes.some((pass) => pass.withNestedMs > pass.meanMs);
	const rows = run.passes.map((pass) => {
		const style = `width: ${100 * pass.share}%; background: ${colors.get(pass.name) ?? "var(--faint)"}`;

		return row([
			[pass.name, element("div", { className: "bar", style })],
			ms(pass.meanMs),
			...(nested ? [ms(pass.withNestedMs)] : []),
			percent(pass.share),
			ms(pass.maxMs),
			element("span", { className: pass.stutters ? "blamed" : "" }, count(pass.stutters)),
		]);
	});
	const headings = [
		"Pass",
		"A frame",
		...(nested ? ["With nested"] : []),
		"Share",
		"Max",
		"Stutters",
	];

	return card(
		"Costliest passes",
		rows.length < run.passCount && faint(`${rows.length} of ${run.passCount}`),
		table(headings, rows, "passes"),
	);
}

function histogramCard(run) {
	const { histogram } = run.plot,
		bins = histogram.cpu.length,
		times = timeSeries(run);
	const canvas = chart("Histogram of frame times", 240, MARGIN, (context, box) => {
		const y = drawScale(
			context,
			box,
			Math.max(...histogram.cpu, ...histogram.gpu, 5) * 1.05,
			"",
		);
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
		showTip(
			event,
			`${ms(bin * histogram.binMs)} ${end}`,
			times.map((series) => ({
				...series,
				text: `${count(histogram[series.key][bin])} frames`,
			})),
		);
	};
	return card("Histogram", legend(times), canvas);
}

function percentileCard(run) {
	const names = {
		mean: "Mean",
		p50: "Median",
		p90: "90%",
		p95: "95%",
		p99: "99%",
		p999: "99.9%",
		max: "Max",
	};
	const rows = Object.entries(names).map(([key, name]) =>
		row([name, ms(run.cpuFrameTimeMs[key]), ms(run.timeMs[key])]),
	);

	return card("Percentiles", null, table(["", "Frame time", "GPU time"], rows));
}

function counterTrack(counter, timeline) {
	const series = { ...counter.plot, name: counter.name };
	const low = Math.min(counter.min, counter.unit === "kelvin" ? Infinity : 0);

	return timeline.add(
		counter.name,
		36,
		NO_MARGIN,
		series.stride,
		(context, box, x, points) => {
			const y = (value) =>
				box.top + box.height * (1 - (value - low) / (counter.max - low || 1));
			drawSeries(context, series, points, x, y, theme("gpu"));
		},
		(point) => [tipLine(series, point, (number) => quantity(number, counter.unit))],
	);
}

function counterCard(run, timeline) {
	const rows = run.counters.map((counter) => {
		const show = (number) => quantity(number, counter.unit);
		const estimate = (number) =>
			(counter.status === "estimated" && number != null ? "~" : "") + show(number);

		return row([
			element("span", { title: counter.description ?? "" }, counter.name),
			counter.mean == null ? counter.status.replace("_", " ") : estimate(counter.mean),
			show(counter.min),
			show(counter.max),
			estimate(counter.total),
			percent(counter.coverage),
			counter.plot && counterTrack(counter, timeline),
		]);
	});
	const shown = rows.length < run.counterCount ? `${rows.length} of ${run.counterCount}. ` : "";

	return card(
		"Counters",
		[!run.frames && timeline.reset, faint(`${shown}~ marks an estimate from part of the run`)],
		table(["Counter", "Mean", "Min", "Max", "Total", "Coverage", ""], rows, "tall tracks"),
	);
}

function heatColor(level) {
	const stops = report.heatColors,
		place = level * (stops.length - 1);
	const step = Math.min(Math.max(Math.floor(place), 0), stops.length - 2);
	return `rgb(${stops[step].map((part, index) => part + (stops[step + 1][index] - part) * (place - step))})`;
}

function heatCanvas(map) {
	const scale = Math.min(860 / map.width, 560 / map.height);
	const canvas = element("canvas", {
		width: Math.ceil(map.width * scale),
		height: Math.ceil(map.height * scale),
		role: "img",
		ariaLabel: map.caption,
	});
	const context = canvas.getContext("2d");
	const x = (column) => Math.round(column * map.regionWidth * scale);
	const y = (line) => Math.round(line * map.regionHeight * scale);

	for (const [index, value] of map.values.entries()) {
		const column = index % map.columns,
			line = Math.floor(index / map.columns);
		fillRect(
			context,
			value == null ? "grey" : heatColor((value - map.low) / (map.high - map.low)),
			x(column),
			y(line),
			x(column + 1) - x(column),
			y(line + 1) - y(line),
		);
	}
	Object.assign(context, {
		font: "bold 12px sans-serif",
		textAlign: "center",
		textBaseline: "middle",
		strokeStyle: "#fff",
		fillStyle: "#000",
		lineWidth: 3,
	});
	for (const [index, spot] of map.hotSpots.entries())
		for (const paint of ["strokeText", "fillText"])
			context[paint](index + 1, x(spot.column + 0.5), y(spot.row + 0.5));

	canvas.onpointerleave = () => (tip.hidden = true);
	canvas.onpointermove = (event) => {
		const pixels = map.width / canvas.clientWidth;
		const column = Math.floor((event.offsetX * pixels) / map.regionWidth);
		const line = Math.floor((event.offsetY * pixels) / map.regionHeight);
		showTip(event, `Region at x ${column * map.regionWidth}, y ${line * map.regionHeight}`, [
			{
				name: map.counter,
				text: quantity(map.values[line * map.columns + column], map.unit),
			},
		]);
	};
	return canvas;
}

function heatmapView(map) {
	const gradient = report.heatColors.map((color) => `rgb(${color})`);

	return [
		faint(map.caption),
		element(
			"div",
			{ className: "heat" },
			heatCanvas(map),
			element(
				"aside",
				{},
				element("div", {
					className: "scale",
					style: `background: linear-gradient(90deg, ${gradient})`,
				}),
				element(
					"div",
					{ className: "ends faint" },
					[map.low, map.high].map((end) => element("span", {}, quantity(end, map.unit))),
				),
				element(
					"p",
					{},
					element(
						"b",
						{},
						map.hotSpots.length ? "Costliest regions" : "Every region costs the same",
					),
				),
				element(
					"ol",
					{},
					map.hotSpots.map((spot) => element("li", {}, spot.cost, faint(spot.place))),
				),
			),
		),
	];
}

function heatmapCard() {
	const view = element("div", {}, heatmapView(report.heatmaps[0]));
	const choice = element(
		"select",
		{
			ariaLabel: "Counter and pass",
			onchange: () =>
				view.replaceChildren(...heatmapView(report.heatmaps[choice.selectedIndex])),
		},
		report.heatmaps.map((map) =>
			element(
				"option",
				{},
				`${map.counter} in ${map.pass}`,
				map.layer > 0 && `, layer ${map.layer}`,
			),
		),
	);

	return card("Heat map", choice, view);
}

function figures(run) {
	const items = [
		["Frame rate", fixed(run.fps, 1, " fps")],
		["1% low", fixed(run.low1Fps, 1, " fps")],
		["0.1% low", fixed(run.low01Fps, 1, " fps")],
		["Median GPU time", ms(run.timeMs.p50)],
		["GPU busy", percent(run.gpuBusy)],
		["Stutters", count(run.stutterCount)],
	];
	return element(
		"div",
		{ className: "figures" },
		items.map(([name, value]) =>
			element(
				"div",
				{ className: "card" },
				element("span", { className: "faint" }, name),
				element("b", {}, value),
			),
		),
	);
}

function programView(run, timeline) {
	const sentences = [
		...run.findings.map((text) => element("p", {}, text)),
		...run.notes.map(faint),
	];

	return [
		sentences.length > 0 &&
			element(
				"section",
				{ className: `card findings ${run.stutterCount ? "bad" : ""}` },
				sentences,
			),
		figures(run),
		timelineCard(run, timeline),
		element(
			"div",
			{ className: "pair" },
			run.passes.length > 0 && passCard(run),
			run.stutters.length > 0 && stutterCard(run, timeline),
		),
		element("div", { className: "pair" }, histogramCard(run), percentileCard(run)),
	];
}

const pidOf = (run) => (run.context ? `${run.pid}, context ${run.context}` : run.pid);

function runView(run) {
	const timeline = new Timeline(run);
	const length = `${count(timeline.length)} ${run.frames ? "frames" : "samples"} in ${fixed(run.seconds, 1, " s")}`;
	const facts = run.frames ? [`pid ${pidOf(run)}`, run.deviceName] : [run.device];

	return element(
		"div",
		{},
		element("h1", {}, run.process ?? run.deviceName),
		faint([...facts, length, report.created].filter(Boolean).join(" · ")),
		report.command && faint(element("code", {}, report.command)),
		report.notes.map((text) => element("p", { className: "blamed" }, text)),
		run.frames && programView(run, timeline),
		run.counters.length > 0 && counterCard(run, timeline),
	);
}

const runs = [...report.programs, ...report.devices];
const main = element("main");
const tabs = runs.map((run, index) =>
	element(
		"button",
		{ onclick: () => show(index) },
		run.frames ? `${run.process} (${pidOf(run)})` : run.deviceName,
	),
);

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
