// What a campaign with a baseline found out about the change.

function changeView({ gate }) {
  const listing = (text) => html("div", { class: "scroll" }, html("pre", {}, text));
  const foldedListing = (title, text) =>
    text && html("details", {}, html("summary", {}, title), listing(text));
  const fixes = gate.fixes.map(({ title, link }) => tableRow(title, link));
  return [
    card("change", "Changed lines", gate.reach,
      gate.missed && [quiet("Not reached, and so not tested:"), listing(gate.missed)],
      foldedListing("Reached", gate.reached)),
    fixes.length > 0 &&
      card("change", "Known bugs that only the baseline has", "", table(["bug", "report"], fixes)),
    gate.backlog &&
      card("change", "Old bugs", "", foldedListing("Programs that fail on both", gate.backlog)),
  ];
}
