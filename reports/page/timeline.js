// Findings over time. The axis holds only time in which some campaign ran, so that campaigns days
// apart sit side by side, and campaigns that ran at once lie over each other.

const TIMELINE = { width: 1120, height: 260, left: 44, right: 12, top: 12, bottom: 42, label: 104 };

const secondsOf = (time) => Date.parse(`${time.replace(" ", "T")}Z`) / 1000;

function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

// [start, end) in seconds. A campaign that never finished lasts until its last finding.
function busyStretches(campaigns, findings) {
  const spans = new Map(campaigns.map(({ id, started_at, finished_at }) =>
    [id, [secondsOf(started_at), secondsOf(finished_at ?? started_at)]]));
  for (const finding of findings) {
    const time = secondsOf(finding.found_at);
    const [start, end] = spans.get(finding.campaign) ?? [time, time];
    spans.set(finding.campaign, [start, Math.max(end, time)]);
  }
  return mergeSpans([...spans.values()].map(([start, end]) => [start, Math.max(end, start + 1)]));
}

// Gives each stretch a place on the axis. A share of the width is dealt evenly, to keep short ones
// visible.
function placeStretches(stretches) {
  const { width, left, right } = TIMELINE;
  const gap = Math.min(10, 200 / stretches.length);
  const room = width - left - right - gap * (stretches.length - 1);
  const total = sum(stretches, ([start, end]) => end - start);
  let next = left;
  return stretches.map(([start, end]) => {
    const size = room * (0.8 * (end - start) / total + 0.2 / stretches.length);
    next += size + gap;
    return { start, end, x: next - size - gap, size };
  });
}

function tickStep(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => most / step <= 5);
}

function timelineCard({ campaigns, findings }) {
  const { width, height, left, right, top, bottom, label } = TIMELINE;
  const bands = placeStretches(busyStretches(campaigns, findings));
  const step = tickStep(findings.length);
  const ticks = Math.max(Math.ceil(findings.length / step), 1);
  const floor = height - bottom;
  const y = (count) => floor - (floor - top) * count / (ticks * step);
  const x = (time) => {
    const band = bands.find(({ end }) => time <= end);
    if (!band) return width - right;
    return band.x + band.size * Math.max(time - band.start, 0) / (band.end - band.start);
  };

  const shapes = [];
  let free = 0;
  for (const band of bands) {
    const began = new Date(band.start * 1000).toISOString().slice(0, 16).replace("T", " ");
    const lasted = duration(band.end - band.start);
    const box = { class: "band", x: band.x, y: top, width: band.size, height: floor - top };
    shapes.push(svg("rect", box, svg("title", {}, `${began} UTC, ${lasted}`)));
    const at = Math.min(band.x, width - label);
    if (at < free) continue;
    free = at + label;
    shapes.push(svg("text", { x: at, y: floor + 18 }, began),
      svg("text", { class: "axis", x: at, y: floor + 34 }, lasted));
  }
  for (let count = 0; count <= ticks * step; count += step) {
    shapes.push(svg("path", { class: "rule", d: `M${left} ${y(count)}H${width - right}` }),
      svg("text", { class: "axis", x: left - 8, y: y(count) + 4, "text-anchor": "end" },
        number(count)));
  }
  const curve = (name, some) => {
    const times = some.map((finding) => secondsOf(finding.found_at)).sort((a, b) => a - b);
    const steps = times.map((time, index) => `H${x(time)}V${y(index + 1)}`).join("");
    return svg("path", { class: `curve ${name}`, d: `M${left} ${floor}${steps}H${width - right}` });
  };
  return card(
    "timeline",
    "Findings over time",
    [legendKey("own", "all"), legendKey("high", "high severity")],
    drawing("Findings over time", width, height, shapes, curve("all", findings),
      curve("high", findings.filter(({ severity }) => severity === "high"))),
    quiet("Times are UTC. Time in which no campaign ran is left out."),
  );
}
