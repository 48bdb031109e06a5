// The map of which ops gave which dtypes in programs that were judged.

const MAP_COLUMNS = 3;
const MAP_SHADES = 5;

function testedView({ tested, ops, dtypes }) {
  if (!tested.length) return emptyNote("This database has no record of which ops were tested.");

  // The database may hold ops and dtypes that this viewfuzz does not know.
  const rows = [...new Set([...ops, ...tested.map(({ op }) => op)])];
  const columns = [...new Set([...dtypes, ...tested.map(({ dtype }) => dtype)])];
  const counts = new Map(tested.map(({ op, dtype, programs }) => [`${op} ${dtype}`, programs]));
  const reached = new Set(tested.map(({ op }) => op));
  const most = largest(tested, ({ programs }) => programs);
  const shade = (count) => Math.ceil(MAP_SHADES * Math.log1p(count) / Math.log1p(most) - 1e-9);

  const cell = (op, dtype) => {
    const count = counts.get(`${op} ${dtype}`) ?? 0;
    const title = `${op}, ${dtype}: ${countOf(count, "program")}`;
    return html("td", { "data-shade": shade(count), title });
  };
  const heading = (dtype) => html("th", { scope: "col" }, html("span", {}, dtype));
  const part = (some) => html(
    "table",
    {},
    html("tr", {}, html("th"), columns.map(heading)),
    some.map((op) => html(
      "tr",
      reached.has(op) ? {} : { class: "untested" },
      html("th", { scope: "row", title: op }, op),
      columns.map((dtype) => cell(op, dtype)),
    )),
  );
  const height = Math.ceil(rows.length / MAP_COLUMNS);
  const parts = [];
  for (let first = 0; first < rows.length; first += height) {
    parts.push(part(rows.slice(first, first + height)));
  }

  const swatches = Array.from({ length: MAP_SHADES + 1 }, (_, step) =>
    html("i", { "data-shade": step }));
  return card(
    "map",
    "Ops by dtype",
    ["0 ", swatches, ` ${countOf(most, "program")}, on a log scale`],
    quiet(
      `Judged programs had ${number(reached.size)} of ${countOf(rows.length, "op")}, in `,
      `${countOf(tested.length, "pair")} of op and result dtype. `,
      "An op in red was in none. Not every op can give every dtype.",
    ),
    html("div", { class: "parts" }, parts),
  );
}
