// The campaigns: their totals, their course, and what they could not judge.

const unjudgedIn = (campaign) => sum(campaign.unjudged, (entry) => entry.programs);
const judgedIn = (campaign) => campaign.programs - unjudgedIn(campaign);
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

function totalTiles({ campaigns, findings }) {
  const total = (field) => sum(campaigns, (campaign) => campaign[field]);
  const judged = sum(campaigns, judgedIn);
  const checked = sum(campaigns, (campaign) => campaign.checked_fraction * judgedIn(campaign));
  const alarming = findings.filter((finding) => finding.alarming).length;
  const tile = (value, label, more) =>
    html("div", { class: "card tile" },
      html("span", {}, label), html("strong", {}, value), quiet(more));
  return html(
    "div",
    { class: "tiles" },
    tile(number(findings.length), "Findings", `${number(alarming)} in need of attention`),
    tile(number(total("programs")), "Programs", `${number(total("programs") - judged)} not judged`),
    tile(number(total("hits")), "Hits",
      `${countOf(total("duplicates"), "duplicate")}, ${number(total("hits_waiting"))} waiting`),
    tile(judged > 0 ? percent(checked / judged) : "none", "Elements checked",
      `over ${countOf(total("ops"), "op")}`),
    tile(duration(total("cpu_seconds")), "CPU time", `in ${countOf(campaigns.length, "campaign")}`),
  );
}

function campaignsCard(campaigns) {
  const headings = ["#", "started (UTC)", "ran for", "tested", "profile", "seed", "programs",
    "checked", "hits", "findings"];
  const rows = campaigns.map((campaign) => tableRow(
    campaign.id,
    campaign.started_at.slice(0, 16),
    campaign.finished_at
      ? duration(secondsOf(campaign.finished_at) - secondsOf(campaign.started_at))
      : "unfinished",
    campaign.environment,
    campaign.profile,
    campaign.seed,
    number(campaign.programs),
    percent(campaign.checked_fraction),
    number(campaign.hits),
    number(campaign.new_findings),
  ));
  return card("campaigns", "Campaigns", "newest first", table(headings, rows.reverse()));
}

function unjudgedCard(campaigns) {
  const reasons = new Map();
  for (const { outcome, reason, programs } of campaigns.flatMap((campaign) => campaign.unjudged)) {
    const key = `${outcome} ${reason}`;
    reasons.set(key, { outcome, reason, programs: programs + (reasons.get(key)?.programs ?? 0) });
  }
  const rows = [...reasons.values()]
    .sort((a, b) => b.programs - a.programs)
    .map(({ outcome, reason, programs }) => tableRow(number(programs), outcome, reason));
  return rows.length > 0 &&
    card("unjudged", "Not judged", null, table(["programs", "outcome", "reason"], rows));
}

function campaignsView(report) {
  if (report.campaigns.length === 0) return emptyNote("No campaign has run.");
  return [
    totalTiles(report),
    timelineCard(report),
    campaignsCard(report.campaigns),
    unjudgedCard(report.campaigns),
    quiet(`Written by viewfuzz ${report.version}.`),
  ];
}
