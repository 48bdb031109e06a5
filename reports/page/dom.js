// Builds the page's nodes. Text only ever becomes a text node, so none of it is read as markup.

const byId = (id) => document.getElementById(id);
const dataOf = (id) => JSON.parse(byId(id).textContent);

// Children may be nested in arrays. Those that are false, null or empty are left out.
function fill(node, ...children) {
  const kept = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) kept.append(child);
  }
  node.replaceChildren(kept);
  return node;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const drawing = (label, width, height, ...shapes) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, shapes);

const numberFormat = new Intl.NumberFormat("en-US");
const number = (value) => numberFormat.format(value);
const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);

const badge = (text, tone = text) => html("span", { class: "badge", "data-tone": tone }, text);
const legendKey = (name, text) => html("span", { class: `key ${name}` }, text);
const emptyNote = (text) => html("p", { class: "empty" }, text);
const quiet = (...children) => html("p", { class: "quiet" }, children);

function card(name, title, aside, ...children) {
  const heading = html("h3", {}, title, aside && html("small", {}, aside));
  return html("section", { class: `card ${name}` }, heading, children);
}

function table(headings, rows) {
  const head = html("thead", {}, html("tr", {}, headings.map((text) => html("th", {}, text))));
  return html("div", { class: "scroll" }, html("table", {}, head, html("tbody", {}, rows)));
}

const tableRow = (...cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)));
