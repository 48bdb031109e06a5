// Starts the page, and shows what the address names: #7, #findings, #change, #campaigns or #tested.

const report = dataOf("index");
const list = new FindingList(report.findings, () => {
  if (list.shown.includes(list.selected)) return;
  openFinding(list.shown[0]);
  history.replaceState(null, "", `#${list.selected?.id ?? "findings"}`);
});
const LAZY_VIEWS = { campaigns: campaignsView, tested: testedView };
if (report.gate) LAZY_VIEWS.change = changeView;
else byId("change-tab").remove();

function openFinding(finding, otherwise = "No finding matches.") {
  list.select(finding);
  if (finding) showFinding(finding);
  else fill(byId("finding"), emptyNote(report.findings.length > 0 ? otherwise : "No findings."));
}

function route() {
  const name = location.hash.slice(1);
  const view = Object.hasOwn(LAZY_VIEWS, name) ? name : "findings";
  for (const tab of document.querySelectorAll("nav a")) {
    const current = tab.hash === `#${view}`;
    tab.setAttribute("aria-current", current);
    byId(`${tab.hash.slice(1)}-view`).hidden = !current;
  }
  if (view !== "findings") {
    const pane = byId(`${view}-view`);
    if (!pane.hasChildNodes()) fill(pane, LAZY_VIEWS[view](report));
  } else if (/^\d+$/.test(name)) {
    const finding = report.findings.find(({ id }) => id === Number(name));
    openFinding(finding, `There is no finding ${name}.`);
  } else {
    openFinding((name && list.selected) || list.shown[0]);
  }
}

function showHeadline() {
  const alarming = report.findings.filter((finding) => finding.alarming).length;
  const programs = sum(report.campaigns, (campaign) => campaign.programs);
  const title = report.gate ? report.gate.reach : "New or regressed, and above low severity";
  const problem = `Too little was tested: ${report.problem.split("\n")[0]} · `;
  fill(
    byId("headline"),
    report.problem ? html("strong", { class: "differs", title: report.problem }, problem) : "",
    html("strong", { class: alarming > 0 || report.problem ? "differs" : "agrees", title },
      report.gate?.headline ?? `${number(alarming)} ${alarming === 1 ? "needs" : "need"} attention`),
    ` · ${countOf(report.findings.length, "finding")} from ${countOf(programs, "program")}`,
  );
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select") || byId("findings-view").hidden) return;
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "j" || event.key === "k") {
    const next = list.neighbour(event.key === "j" ? 1 : -1);
    if (next) location.replace(`#${next.id}`);
  }
}

const setDark = (dark) => document.documentElement.classList.toggle("dark", dark);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
byId("theme").addEventListener("click", () => setDark(undefined));
addEventListener("hashchange", route);
addEventListener("keydown", onKey);

setDark(prefersDark.matches);
showHeadline();
route();
