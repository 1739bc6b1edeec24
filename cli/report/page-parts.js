/* SPDX-License-Identifier: MIT */
/* Elements and numbers. Text from the recording only ever becomes a text node. */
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
	element(
		"section",
		{ className: "card" },
		element("header", {}, element("h2", {}, title), extras),
		...body,
	);

function table(headings, rows, className = "") {
	const head = element(
		"tr",
		{},
		headings.map((text) => element("th", {}, text)),
	);
	return element(
		"div",
		{ className: `scroll ${className}` },
		element("table", {}, element("thead", {}, head), element("tbody", {}, rows)),
	);
}

const row = (cells, properties) =>
	element(
		"tr",
		properties,
		cells.map((cell) => element("td", {}, cell)),
	);

const fixed = (number, digits, unit = "") => (number == null ? "–" : number.toFixed(digits) + unit);
const ms = (number) => fixed(number, number < 1 ? 3 : number < 100 ? 2 : 1, " ms");
const percent = (share) => fixed(share == null ? null : 100 * share, 1, "%");
const count = (number) => number.toLocaleString("en");

function quantity(number, unit) {
	const decimal = (symbol) => [1000, ["", "k", "M", "G", "T"].map((prefix) => prefix + symbol)];
	const binary = (symbol) => [
		1024,
		["", "Ki", "Mi", "Gi", "Ti"].map((prefix) => prefix + symbol),
	];
	const [step, symbols] =
		{
			bytes: binary("B"),
			bytes_per_second: binary("B/s"),
			hertz: decimal("Hz"),
			cycles: decimal("cyc"),
			joules: decimal("J"),
			watts: decimal("W"),
			volts: decimal("V"),
			amps: decimal("A"),
			nanoseconds: [1000, ["ns", "µs", "ms", "s"]],
			rpm: [1, ["rpm"]],
		}[unit] ?? decimal("");
	let index = 0;

	if (number == null || unit === "percentage") return fixed(number, 1, "%");
	if (unit === "kelvin") return fixed(number - 273.15, 1, " °C");
	for (; Math.abs(number) >= step && index + 1 < symbols.length; index++) number /= step;
	return `${Number(number.toPrecision(Math.abs(number) < 1000 ? 3 : 4))} ${symbols[index]}`.trim();
}

function ticks(low, high, wanted) {
	const rough = (high - low) / wanted,
		power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
	const first = Math.ceil(low / step),
		length = Math.floor(high / step) - first + 1;
	return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}
