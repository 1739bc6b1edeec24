/* SPDX-License-Identifier: MIT */
/* Plots that zoom together, and their tips. */
const MARGIN = { left: 58, right: 8, top: 12, bottom: 22 };
const NO_MARGIN = { left: 0, right: 0, top: 2, bottom: 2 };
const START_UP_FRAMES = 5;
const ZOOM_POINTS = 60;

const tip = element("div", { className: "tip", hidden: true });

function showTip(event, title, lines) {
	tip.replaceChildren(
		element("b", {}, title),
		...lines.map((line) => element("div", {}, keyed(line), element("span", {}, line.text))),
	);
	tip.hidden = false;
	const fits = event.clientX + 16 + tip.offsetWidth < innerWidth;
	tip.style.left = `${Math.max(event.clientX + (fits ? 16 : -16 - tip.offsetWidth), 0)}px`;
	tip.style.top = `${Math.min(event.clientY + 12, innerHeight - tip.offsetHeight)}px`;
}

/* A canvas that stays sharp. `paint` gets its context, and the box inside the margin. */
function chart(label, height, margin, paint) {
	const canvas = element("canvas", {
		style: `height: ${height}px`,
		role: "img",
		ariaLabel: label,
	});
	const box = () => ({
		left: margin.left,
		width: canvas.clientWidth - margin.left - margin.right,
		top: margin.top,
		height: height - margin.top - margin.bottom,
	});

	canvas.draw = () => {
		const context = canvas.getContext("2d");
		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = height * devicePixelRatio;
		context.scale(devicePixelRatio, devicePixelRatio);
		context.font = "12px system-ui, sans-serif";
		if (box().width > 0) paint(context, box());
	};
	canvas.shareAt = (event) =>
		Math.min(Math.max((event.offsetX - margin.left) / box().width, 0), 0.9999);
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
		return Array.from(
			{ length: Math.ceil(this.to / stride) - first },
			(_, index) => first + index,
		);
	}

	/* The points that set a plot's scale. Start-up would flatten the rest, unless zoomed in on. */
	scaling(points) {
		const settled = points.filter((point) => point * this.plot.stride >= START_UP_FRAMES);
		return settled.length > 4 * START_UP_FRAMES ? settled : points;
	}

	title(position, stride) {
		const point = Math.floor(position / this.plot.stride),
			index = this.plot.indexes?.[point];
		const time = fixed(this.plot.seconds[point], 2, " s");

		if (index == null) return time;
		return stride > 1 ? `${stride} frames near ${index}, ${time}` : `Frame ${index}, ${time}`;
	}

	drawAxis(context, box, x) {
		for (const tick of ticks(this.from, this.to - 1, box.width / 110).filter(
			Number.isInteger,
		)) {
			const point = Math.floor(tick / this.plot.stride);
			const last = Math.min((point + 1) * this.plot.stride, this.length) - 1;
			const text = count(this.plot.indexes[point] - (last - tick));
			const half = context.measureText(text).width / 2;
			drawLabel(
				context,
				text,
				Math.min(x(tick + 0.5), box.left + box.width - half),
				box.top + box.height + 16,
				"center",
			);
		}
	}

	/* `describe` gives the lines of the tip for one point. */
	add(label, height, margin, stride, paint, describe) {
		const canvas = chart(label, height, margin, (context, box) => {
			const x = (position) =>
				box.left +
				box.width *
					Math.min(Math.max((position - this.from) / (this.to - this.from), 0), 1);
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
			showTip(
				event,
				this.title(this.cursor, stride),
				describe(Math.floor(this.cursor / stride)),
			);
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
		const left = x(point * stride),
			width = Math.max(x((point + 1) * stride) - left, 1);
		fillRect(context, color, left, y(max[point]), width, y(mean[point]) - y(max[point]));
	}
	Object.assign(context, {
		globalAlpha: 1,
		strokeStyle: color,
		lineWidth: 1.4,
		lineJoin: "round",
		lineCap: "round",
	});
	context.beginPath();
	for (const point of points.filter((index) => mean[index] != null)) {
		const place = [x((point + 0.5) * stride), y(mean[point])];
		if (point === points[0] || mean[point - 1] == null)
			context.moveTo(place[0] - 0.5, place[1]);
		context.lineTo(...place);
	}
	context.stroke();
}

function tipLine(series, point, format) {
	const peak = series.max?.[point] != null ? `, peak ${format(series.max[point])}` : "";
	return {
		...series,
		text: series.mean[point] == null ? "not measured" : format(series.mean[point]) + peak,
	};
}
