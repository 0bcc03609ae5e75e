// The two charts, as SVG.

/** @typedef {{median_ms: number, p95_ms: number}} Latency */
/** @typedef {{index: number, passed: number, stopped: number, latency: Latency | null}} Step */
/** @typedef {{seconds: number, first: number, last: number, steps: Step[]}} Series */

const [LEFT, RIGHT, TOP, BOTTOM] = [50, 496, 12, 146];
const FEWEST_STEPS = 30;

/** @param {number} number */
const brief = (number) => Number(number.toPrecision(2)).toLocaleString();

/** @param {number} milliseconds */
export const duration = (milliseconds) =>
  milliseconds < 1000 ? `${brief(milliseconds)} ms` : `${brief(milliseconds / 1000)} s`;

/** @type {(name: string, attributes: Record<string, string | number>, ...content: (Node | string)[]) => SVGElement} */
function shape(name, attributes, ...content) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...content);
  return made;
}

/**
 * The axes, and the scales to draw within them.
 * @param {Series} series
 * @param {(step: Step) => number} height
 * @param {(value: number) => string} label
 */
function frame(series, height, label) {
  const count = Math.max(FEWEST_STEPS, series.last - series.first + 1);
  const steps = series.steps.filter((step) => step.index > series.last - count && step.index <= series.last);
  const most = Math.max(0, ...steps.map(height)) || 1;
  const unit = 10 ** Math.floor(Math.log10(most));
  const top = unit * ([1, 2, 4, 6, 8].find((times) => times * unit >= most) ?? 10);
  const width = (RIGHT - LEFT) / count;
  const x = (/** @type {Step} */ step) => RIGHT - (series.last - step.index + 0.5) * width;
  const y = (/** @type {number} */ value) => BOTTOM - (value / top) * (BOTTOM - TOP);
  const seconds = count * series.seconds;
  const span = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  const axes = [0, top / 2, top].flatMap((value) => [
    shape("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    shape("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, value ? label(value) : "0"),
  ]);
  axes.push(
    shape("text", { x: LEFT, y: BOTTOM + 17 }, `${span} ago`),
    shape("text", { x: RIGHT, y: BOTTOM + 17, "text-anchor": "end" }, "now"),
  );
  return { axes, steps, width, x, y };
}

/** @param {Series} series */
export function rateChart(series) {
  const rate = (/** @type {number} */ count) => count / series.seconds;
  const { axes, steps, width, x, y } = frame(series, (step) => rate(step.passed + step.stopped), brief);
  const bars = steps.flatMap((step) => {
    // One block among thousands of calls must still be seen.
    const [passed, stopped] = [step.passed, step.stopped].map((it) => it && Math.max(2, BOTTOM - y(rate(it))));
    const place = { x: x(step) - width * 0.4, width: width * 0.8 };
    const title = () => shape("title", {}, `${step.passed} passed, ${step.stopped} stopped in ${series.seconds} s`);
    return [
      shape("rect", { ...place, class: "low", y: BOTTOM - passed, height: passed }, title()),
      shape("rect", { ...place, class: "block", y: BOTTOM - passed - stopped, height: stopped }, title()),
    ];
  });
  return [...axes, ...bars];
}

/** @param {Series} series */
export function latencyChart(series) {
  const { axes, steps, width, x, y } = frame(series, (step) => step.latency?.p95_ms ?? 0, duration);
  /** @type {(key: keyof Latency, tone: string) => SVGElement[]} */
  const line = (key, tone) => {
    const points = steps.flatMap((step) => (step.latency ? [{ step, value: step.latency[key] }] : []));
    // Where there was no call, there is no line.
    const moves = points.map(
      ({ step, value }, at) => `${points[at - 1]?.step.index === step.index - 1 ? "L" : "M"}${x(step)} ${y(value)}`,
    );
    const dot = { class: tone, r: Math.min(2.5, Math.max(1.5, width / 3)) };
    const dots = points.map(({ step, value }) =>
      shape("circle", { ...dot, cx: x(step), cy: y(value) }, shape("title", {}, duration(value))),
    );
    return [shape("path", { class: tone, d: moves.join("") }), ...dots];
  };
  return [...axes, ...line("p95_ms", "incomplete"), ...line("median_ms", "low")];
}
