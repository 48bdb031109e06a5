// Draws where tensors lie in memory, and which bytes they share, in eager and compiled.

const MEMORY = { width: 440, label: 160, letters: 24, row: 22, bar: 14, caption: 18, gap: 8 };

// Sorted spans, none of which touches another.
function mergeSpans(spans) {
  const merged = [];
  for (const [first, end] of [...spans].sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && first <= last[1]) last[1] = Math.max(last[1], end);
    else if (first < end) merged.push([first, end]);
  }
  return merged;
}

function commonSpans(a, b) {
  const common = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i][1] < b[j][1] ? i++ : j++) {
    const span = [Math.max(a[i][0], b[j][0]), Math.min(a[i][1], b[j][1])];
    if (span[0] < span[1]) common.push(span);
  }
  return common;
}

// The tensors, each with the spans that it shares, and the bytes that each pair has in common.
function findSharing(placements) {
  const tensors = placements.map((one) => ({ ...one, spans: mergeSpans(one.spans), shared: [] }));
  const pairs = new Map();
  tensors.forEach((a, i) => {
    for (const b of tensors.slice(i + 1)) {
      const common = a.block === b.block ? commonSpans(a.spans, b.spans) : [];
      if (common.length === 0) continue;
      a.shared = a.shared.concat(common);
      b.shared = b.shared.concat(common);
      pairs.set([a.name, b.name].sort().join(" and "), sum(common, ([first, end]) => end - first));
    }
  });
  return { tensors, pairs };
}

const blockSize = (tensors) => largest(tensors, (tensor) => tensor.spans.at(-1)?.[1] ?? 0);

function memoryDrawing(tensors, bytesAcross) {
  const { width, label, letters, row, bar, caption, gap } = MEMORY;
  const scale = (width - label) / Math.max(bytesAcross, 1);
  const bars = (name, spans, y) => {
    const boxes = spans.map(([first, end]) => {
      const size = Math.max((end - first) * scale, 1);
      return `M${label + first * scale} ${y}h${size}v${bar}h${-size}z`;
    });
    return spans.length > 0 && svg("path", { class: name, d: boxes.join("") });
  };
  const shapes = [];
  let y = 0;
  [...new Set(tensors.map((tensor) => tensor.block))].forEach((block, index) => {
    const members = tensors.filter((tensor) => tensor.block === block);
    const size = blockSize(members);
    shapes.push(svg("text", { class: "axis", x: label, y: y + caption - 6 },
      `block ${index + 1}, ${countOf(size, "byte")}`));
    y += caption;
    for (const tensor of members) {
      shapes.push(svg(
        "g",
        {},
        svg("title", {}, `${tensor.name}: ${tensor.type}`),
        svg("text", { class: "name", x: 0, y: y + bar - 3 },
          fitting(tensor.name, letters), " ",
          svg("tspan", { class: "axis" }, fitting(tensor.type, letters - tensor.name.length))),
        bars("track", size > 0 ? [[0, size]] : [], y),
        bars("own", tensor.spans, y),
        bars("shared", tensor.shared, y),
      ));
      y += row;
    }
    y += gap;
  });
  return drawing("Where each tensor lies in memory", width, y - gap, shapes);
}

const fitting = (text, room) =>
  text.length <= room ? text : `${text.slice(0, Math.max(room - 1, 0))}…`;

// With `expected`, the pairs that share bytes in eager, what departs from it is marked.
function sharingNotes(pairs, expected) {
  const note = (text, differs) => html("li", differs ? { class: "differs" } : {}, text);
  const notes = [...pairs].map(([pair, bytes]) =>
    note(`${pair} share ${countOf(bytes, "byte")}`, expected && expected.get(pair) !== bytes));
  for (const pair of expected?.keys() ?? []) {
    if (!pairs.has(pair)) notes.push(note(`${pair} share no bytes`, true));
  }
  return html("ul", {}, notes.length > 0 ? notes : note("No bytes are shared"));
}

function memoryCard(exhibit) {
  const eager = findSharing(exhibit.eager_memory);
  const compiled = findSharing(exhibit.compiled_memory);
  const all = [...eager.tensors, ...compiled.tensors];
  if (all.length === 0) return null;
  const side = (name, { tensors, pairs }, expected) =>
    tensors.length > 0 && html(
      "figure",
      { class: name },
      html("figcaption", {}, name),
      memoryDrawing(tensors, blockSize(all)),
      sharingNotes(pairs, expected),
    );
  const legend = [legendKey("own", "own bytes"), legendKey("shared", "shared bytes")];
  return card("memory", "Memory after the call", legend, html(
    "div",
    { class: "sides" },
    side("eager", eager),
    side("compiled", compiled, eager.tensors.length > 0 ? eager.pairs : null),
  ));
}
