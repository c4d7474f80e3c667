// Shows one result. Users' text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
let shown = null;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function button(label, onclick) {
  return Object.assign(make("button", "", label), { type: "button", onclick });
}

function quote({ speaker, time, text }) {
  const said = [time && `[${time}]`, speaker && `${speaker}:`, text].filter(Boolean).join(" ");
  return make("blockquote", "", said);
}

// The summary in pieces: its text, and what `show` makes of each span. Offsets count code points.
function pieces(show) {
  const characters = [...shown.summary];
  const parts = [];
  let position = 0;
  for (const span of shown.spans) {
    parts.push(characters.slice(position, span.start).join(""), show(span));
    position = span.end;
  }
  return [...parts, characters.slice(position).join("")];
}

const isEdit = (span) => span.decision !== "rejected" && span.replacement !== null;
const corrected = () => pieces((span) => (isEdit(span) ? span.replacement : span.text)).join("");

function change(span) {
  if (!isEdit(span)) return [span.text];
  return [make("del", "", span.text), ...(span.replacement ? [make("ins", "", span.replacement)] : [])];
}

function showTurns(evidence = []) {
  const { turns } = shown.transcript;
  const places = evidence.map(({ speaker, time, text }) => {
    const same = (turn) => turn.speaker === speaker && turn.time === time;
    const whole = turns.findIndex((turn) => same(turn) && turn.text === text);
    return whole >= 0 ? whole : turns.findIndex((turn) => same(turn) && turn.text.includes(text));
  });
  const list = byId("turns");
  const items = document.createDocumentFragment();
  turns.forEach((turn, index) => {
    const cited = evidence[places.indexOf(index)]?.text;
    const at = cited ? turn.text.indexOf(cited) : 0;
    const words = cited ? [turn.text.slice(0, at), make("mark", "", cited), turn.text.slice(at + cited.length)] : [turn.text];
    const who = [turn.speaker && make("b", "", turn.speaker), turn.time && make("time", "", turn.time)].filter(Boolean);
    items.append(make("li", cited ? "cited" : "", ...who, make("div", "", ...words)));
  });
  list.replaceChildren(items);
  const best = list.children[places.find((place) => place >= 0)];
  if (best) list.scrollTop = best.offsetTop - (list.clientHeight - best.clientHeight) / 2;
  return best;
}

function select(span) {
  for (const other of shown.spans) other.mark.classList.toggle("selected", other === span);
  return showTurns(span.evidence);
}

function markFor(span) {
  const mark = Object.assign(make("span", `span type-${span.type}`), { tabIndex: 0, role: "button", title: span.type });
  mark.onclick = () => select(span)?.scrollIntoView({ block: "nearest" });
  mark.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    mark.click();
  };
  return (span.mark = mark);
}

function findingFor(span) {
  const decide = (decision) => () => {
    span.decision = decision;
    select(span);
    refresh();
  };
  span.buttons = { accepted: button("Accept", decide("accepted")), rejected: button("Reject", decide("rejected")) };
  let what = change(span);
  if (span.replacement === null) {
    const field = Object.assign(make("input"), { placeholder: `Instead of “${span.text}”`, ariaLabel: `Instead of ${span.text}` });
    field.oninput = () => {
      span.replacement = field.value || null;
      decide("accepted")();
    };
    what = [field];
  }
  for (const control of Object.values(span.buttons)) control.ariaLabel = `${control.textContent}: ${span.text}`;
  const row = [make("span", `badge type-${span.type}`, span.type), make("span", "change actions", ...what)];
  const sureness = make("span", "quiet", percent(span.confidence));
  return make("li", "", make("div", "actions", ...row, sureness, ...Object.values(span.buttons)), ...span.evidence.slice(0, 1).map(quote));
}

function refresh() {
  for (const span of shown.spans) {
    span.mark.replaceChildren(...change(span));
    for (const [decision, control] of Object.entries(span.buttons)) control.ariaPressed = String(span.decision === decision);
  }
  byId("result").textContent = corrected();
  byId("note").textContent = "";
}

function showReview({ transcript, summary, result }) {
  const spans = result.spans.map((span) => ({ ...span, decision: span.replacement === null ? null : "accepted" }));
  shown = { transcript, summary, spans };
  const count = `${spans.length} ${spans.length === 1 ? "place" : "places"} to review`;
  byId("verdict").textContent = result.consistent ? "No error found" : spans.length ? count : "Flagged";
  byId("verdict").className = result.consistent ? "" : "flagged";
  byId("score").textContent = `chance of an error: ${percent(result.score)}`;
  byId("turn-count").textContent = `${transcript.turns.length} ${transcript.turns[0].speaker ? "turns" : "paragraphs"}`;
  byId("marked").replaceChildren(...pieces(markFor));
  byId("findings").replaceChildren(...spans.map(findingFor));
  byId("review").hidden = false;
  refresh();
  if (spans.length) select(spans[0]);
  else showTurns();
}

// A labelled row. A flag that was neither accepted nor rejected is no label, so it has to be decided first.
function trainingRow() {
  const wrong = shown.spans.filter((span) => span.decision === "accepted");
  return {
    id: `review-${Date.now()}`,
    source: shown.transcript.text,
    summary: shown.summary,
    consistent: !wrong.length,
    ...(wrong.every(isEdit) && { corrected: corrected() }),
    spans: wrong.map(({ start, end, type, replacement }) => ({ start, end, type, replacement })),
  };
}

byId("download").onclick = () => {
  const undecided = shown.spans.find((span) => !span.decision);
  if (undecided) {
    byId("note").textContent = "Accept or reject each flag first.";
    return undecided.buttons.accepted.focus();
  }
  const row = trainingRow();
  const href = URL.createObjectURL(new Blob([`${JSON.stringify(row)}\n`], { type: "application/jsonl" }));
  Object.assign(make("a"), { href, download: `${row.id}.jsonl` }).click();
};

byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(corrected());
    byId("note").textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(byId("result"));
    byId("note").textContent = "Selected; copy it with the keyboard.";
  }
};

const report = JSON.parse(byId("report").textContent);
if (report) showReview(report);
