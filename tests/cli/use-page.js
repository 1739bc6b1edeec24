/* SPDX-License-Identifier: MIT */
/* Runs after the report's own script, does what a reader would, and leaves what it saw for page.sh. */
const find = (selector) => document.querySelector(selector);

function isPainted(canvas) {
	canvas.draw?.();
	return canvas
		.getContext("2d")
		.getImageData(0, 0, canvas.width, canvas.height)
		.data.some(Boolean);
}

const seen = {
	title: find("h1").textContent,
	headline: find(".findings p").textContent,
	painted: [...document.querySelectorAll("canvas")].map(isPainted),
};

find(".stutters tbody tr").click();
seen.zoomed = !find(".card button").hidden;

const plot = find("canvas"),
	box = plot.getBoundingClientRect();
plot.dispatchEvent(
	new PointerEvent("pointermove", {
		clientX: box.left + 58 + (box.width - 66) * 0.502,
		clientY: box.top,
	}),
);
seen.tip = find(".tip").textContent;
const point = (type, x) =>
	plot.dispatchEvent(new PointerEvent(type, { pointerId: 1, clientX: box.left + box.width * x }));
plot.dispatchEvent(new MouseEvent("dblclick"));
seen.zoomedOut = find(".card button").hidden;
point("pointerdown", 0.2);
point("pointerup", 0.4);
seen.dragged = !find(".card button").hidden;
seen.images = document.images.length;

find("nav button:last-child").click();
seen.device = find(".tracks").textContent;
seen.errors = errors;
document.body.dataset.seen = btoa(
	String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen))),
);
