// One finding, with the program first. A part that the database lacks is left out.

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain HTTP, or in a frame, may have no Clipboard API.
    const area = document.body.appendChild(html("textarea", { class: "offscreen" }, text));
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    return copied;
  }
}

function copyButton(repro) {
  const label = "Copy repro script";
  const click = async ({ currentTarget: button }) => {
    fill(button, (await copyText(repro)) ? "Copied" : "Copy it from below");
    setTimeout(() => fill(button, label), 2000);
  };
  return html("button", { id: "copy", type: "button", "aria-live": "polite", click }, label);
}

function findingHeader(finding, body) {
  const facts = [
    finding.kind,
    countOf(finding.ops, "op"),
    countOf(finding.hits, "hit"),
    `found ${finding.found_at.slice(0, 16)} UTC`,
  ];
  return html(
    "header",
    {},
    html("h2", {}, html("span", { class: "quiet" }, `#${finding.id} `), finding.title),
    html("p", { class: "facts" },
      badge(finding.severity), badge(finding.status), facts.join(" · ")),
    body.repro && copyButton(body.repro),
  );
}

function markNote({ link, clickable, note }) {
  const address = clickable
    ? html("a", { href: link, target: "_blank", rel: "noopener noreferrer" }, link)
    : link;
  return (link || note) &&
    html("div", { class: "mark" }, link && html("p", {}, address), note && html("p", {}, note));
}

function comparisonCards({ baseline, exhibit: { resembles } }) {
  return [
    baseline && card("baseline", "Baseline", "", html("pre", {}, baseline)),
    resembles.length > 0 &&
      card("resembles", "Resembles", "not shown to be the same", resembles.map((title) => quiet(title))),
  ];
}

function elementsCard({ subject, elements, wrong, total }) {
  if (elements.length === 0) return null;
  const columns = ["eager", "compiled", "allowed", "baseline"]
    .filter((field) => elements.some((element) => element[field]));
  const value = (element, field) =>
    element.wrong && field === "compiled" ? html("mark", {}, element[field]) : element[field];
  const rows = elements.map((element) => html(
    "tr",
    element.wrong ? { class: "wrong" } : {},
    html("td", {}, element.where || "[]"),
    columns.map((field) => html("td", {}, value(element, field))),
  ));
  const verb = wrong === 1 ? "is" : "are";
  const part = elements.length < total ? `; ${number(elements.length)} are shown` : "";
  return card(
    "elements",
    "Eager and compiled",
    subject,
    table(["element", ...columns.map((field) => field.replace("baseline", "float64"))], rows),
    quiet(`${number(wrong)} of ${countOf(total, "value")} ${verb} wrong${part}.`),
  );
}

function blameCard(finding, { culprit, backends, workaround }) {
  const rungs = backends.map(([backend, result]) =>
    html("li", { class: result === "agrees" ? "agrees" : "differs" },
      html("code", {}, backend), html("span", {}, result)));
  return card(
    "blame",
    "Blame",
    null,
    html("p", { class: "culprit" }, html("strong", {}, finding.stage),
      culprit && ` › ${culprit}`),
    rungs.length > 0 && html("ul", {}, rungs),
    workaround && [quiet("This makes the bug vanish:"), codeBlock(workaround)],
  );
}

function versionsCard(runs) {
  const tones =
    { "found here": "high", fails: "high", passes: "fixed", "fails differently": "medium" };
  return card("versions", "Versions", null, html("ul", {}, runs.map(([environment, outcome]) =>
    html("li", {}, badge(outcome, tones[outcome] ?? "low"), html("span", {}, environment)))));
}

// Long text, which is laid out only when it is unfolded.
function folded(name, title, text, render, open = false) {
  if (!text) return null;
  const lines = countOf(text.trimEnd().split("\n").length, "line");
  const details = html("details", { class: `card ${name}` },
    html("summary", {}, title, html("small", {}, lines)));
  const unfold = () => details.children.length === 1 && details.append(render(text));
  details.addEventListener("toggle", unfold);
  details.open = open;
  if (open) unfold();
  return details;
}

function showFinding(finding) {
  const body = dataOf(`body-${finding.id}`);
  const { exhibit } = body;
  const plain = (text) => html("pre", {}, text);
  const pane = fill(
    byId("finding"),
    findingHeader(finding, body),
    html("section", { class: "card program" },
      codeBlock(finding.listing), html("p", { class: "detail" }, finding.detail)),
    markNote(finding),
    comparisonCards(body),
    html("div", { class: "pair" }, elementsCard(exhibit), blameCard(finding, exhibit)),
    memoryCard(exhibit),
    folded("traceback", "Traceback", body.traceback, plain, true),
    versionsCard(body.runs),
    folded("inputs", "Inputs", body.inputs, codeBlock),
    folded("generated", "Generated code", exhibit.code, codeBlock),
    folded("repro", "Repro script", body.repro, codeBlock),
    folded("collect-env", "torch.utils.collect_env", body.collect_env, plain),
    quiet(html("code", {}, `viewfuzz report --finding ${finding.id}`),
      " prints a draft of an issue."),
  );
  pane.scrollTop = 0;

  // What matters is the first wrong element, and the end of a traceback.
  const wrong = pane.querySelector("tr.wrong");
  const box = wrong?.closest(".scroll");
  if (wrong) box.scrollTop = wrong.offsetTop - box.clientHeight / 2;
  const traceback = pane.querySelector(".traceback pre");
  if (traceback) traceback.scrollTop = traceback.scrollHeight;
}
