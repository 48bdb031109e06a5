// The list of findings, with its filters, orders and search.

const FILTERS = { severity: "severities", kind: "kinds", stage: "stages", status: "statuses" };
const SEVERITIES = ["high", "medium", "low"];
const bySeverity = (a, b) => SEVERITIES.indexOf(a) - SEVERITIES.indexOf(b);

// Ties keep the report's own order, which has new and regressed findings first.
const ORDERS = {
  priority: ["By priority", () => 0],
  severity: ["By severity", (a, b) => bySeverity(a.severity, b.severity)],
  hits: ["Most hits", (a, b) => b.hits - a.hits],
  ops: ["Fewest ops", (a, b) => a.ops - b.ops],
  newest: ["Newest", (a, b) => b.found_at.localeCompare(a.found_at) || b.id - a.id],
  id: ["By number", (a, b) => a.id - b.id],
};

const SEARCHED = ["title", "detail", "listing", "culprit", "note", "link", ...Object.keys(FILTERS)];

function listRow(finding) {
  return html(
    "a",
    { class: "row", href: `#${finding.id}`, "data-id": finding.id, "data-status": finding.status },
    html("span", { class: "title" }, finding.title),
    html(
      "span",
      { class: "facts" },
      badge(finding.severity),
      finding.status !== "new" && badge(finding.status),
      html("span", {}, `#${finding.id} · ${finding.kind} · ${finding.stage}`),
      html("span", { class: "hits" }, countOf(finding.hits, "hit")),
    ),
  );
}

class FindingList {
  // `onChange` is called after the user changes what is listed.
  constructor(findings, onChange) {
    this.findings = findings;
    this.rows = new Map(findings.map((finding) => [finding, listRow(finding)]));
    for (const [field, plural] of Object.entries(FILTERS)) {
      const present = [...new Set(findings.map((finding) => finding[field]))].sort();
      if (field === "severity") present.sort(bySeverity);
      const options = present.map((value) => new Option(value, value));
      fill(byId(field), new Option(`All ${plural}`, ""), options);
    }
    fill(byId("sort"), Object.entries(ORDERS).map(([value, [label]]) => new Option(label, value)));
    byId("controls").addEventListener("submit", (event) => event.preventDefault());
    byId("controls").addEventListener("input", () => {
      this.update();
      onChange();
    });
    this.update();
  }

  update() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = Object.keys(FILTERS).map((field) => [field, byId(field).value]);
    const matches = (finding) => {
      if (wanted.some(([field, value]) => value && finding[field] !== value)) return false;
      finding.searched ??= SEARCHED.map((field) => finding[field]).join("\n").toLowerCase();
      return words.every((word) => word === `#${finding.id}` || finding.searched.includes(word));
    };
    this.shown = this.findings.filter(matches).sort(ORDERS[byId("sort").value][1]);
    fill(byId("list"), this.shown.map((finding) => this.rows.get(finding)));
    byId("list").scrollTop = 0;
    const all = countOf(this.findings.length, "finding");
    const filtered = this.shown.length < this.findings.length;
    fill(byId("count"), filtered ? `${number(this.shown.length)} of ${all}` : all);
  }

  select(finding) {
    this.rows.get(this.selected)?.removeAttribute("aria-current");
    this.selected = finding;
    this.rows.get(finding)?.setAttribute("aria-current", "true");
    this.rows.get(finding)?.scrollIntoView({ block: "nearest" });
  }

  neighbour(step) {
    return this.shown[this.shown.indexOf(this.selected) + step];
  }
}
