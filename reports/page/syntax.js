// Colours Python, and well enough the C++ or Triton inside it.

const TOKENS = new RegExp(
  [
    /(#.*)/,
    /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')/,
    /\b(def|return|yield|import|from|for|in|if|else|with|as|lambda|del|not|True|False|None)\b/,
    /\b(\d[\w.]*)/,
    /\b([A-Za-z_]\w*)(?=\()/,
  ].map((part) => part.source).join("|"),
  "g",
);
const TOKEN_CLASSES = ["comment", "string", "keyword", "number", "call"];

function codeBlock(text) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(TOKENS)) {
    const name = TOKEN_CLASSES.find((_, group) => match[group + 1]);
    parts.push(text.slice(done, match.index), html("span", { class: name }, match[0]));
    done = match.index + match[0].length;
  }
  return html("pre", {}, parts, text.slice(done));
}
