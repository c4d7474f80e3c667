// Takes the text and talks to the server. It follows review.js in one script.
let opened = null; // a dropped file, whose times and speakers the text box alone would lose

async function post(route, body) {
  const token = byId("token").value;
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("the server did not answer");
  });
  if (response.status === 401) {
    byId("token-field").hidden = false;
    byId("token").focus();
    throw new Error("this server needs its token; enter it above");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function busy(message, work) {
  const buttons = document.querySelectorAll("button");
  byId("error").textContent = "";
  byId("status").textContent = message;
  for (const control of buttons) control.disabled = true;
  let next;
  try {
    next = await work();
  } catch (error) {
    byId("error").textContent = `Not done: ${error.message}.`;
  }
  for (const control of buttons) control.disabled = false;
  byId("status").textContent = "";
  next?.focus();
}

function showForm(visible) {
  byId("form").hidden = !visible;
  byId("back").hidden = byId("review").hidden = visible;
  byId("question").hidden = true;
}

const source = () => (opened && opened.shown === byId("source").value ? { turns: opened.turns } : byId("source").value);

async function open(file, box) {
  if (box.id === "summary") return void (box.value = await file.text());
  const reader = new FileReader();
  await new Promise((done, fail) => Object.assign(reader, { onload: done, onerror: () => fail(reader.error) }).readAsDataURL(file));
  const { turns } = await post("read", { file: reader.result.split(",").at(-1) });
  box.value = turns.map(({ speaker, text }) => (speaker ? `${speaker}: ${text}` : `${text}\n`)).join("\n");
  opened = { turns, shown: box.value };
  return byId("summary");
}

// The checks of a summary's parts, as one result over the text before its edits.
function joined({ text, checks }) {
  const drafts = [];
  const spans = [];
  let offset = 0;
  for (const check of checks) {
    const characters = [...check.corrected];
    for (const span of check.spans) {
      if (span.replacement !== null) characters.splice(span.start, [...span.replacement].length, ...span.text);
      spans.push({ ...span, start: span.start + offset, end: span.end + offset });
    }
    drafts.push(characters.join(""));
    offset += characters.length + 1;
  }
  const score = Math.max(...checks.map((check) => check.score));
  return { summary: drafts.join("\n") || text, result: { consistent: !spans.length, score, spans } };
}

function showSummary(transcript, written) {
  showForm(false);
  showReview({ transcript, ...joined(written) });
  byId("summary").value = written.text;
  if (!written.pending) return byId("verdict");
  const reply = (answer) => busy("Revising…", async () => showSummary(transcript, await post("answer", { summary: written, answer })));
  const { text, options, evidence } = written.question;
  byId("question-text").textContent = text;
  byId("question-evidence").replaceChildren(...evidence.map(quote));
  byId("options").replaceChildren(...options.map((option) => Object.assign(button(option, () => reply(option)), { className: "primary" })));
  byId("reply").value = "";
  byId("own-answer").onsubmit = (event) => {
    event.preventDefault();
    reply(byId("reply").value);
  };
  byId("unknown").onclick = () => {
    byId("question").hidden = true;
    byId("verdict").focus();
  };
  byId("question").hidden = false;
  showTurns(evidence);
  return byId("options").firstChild;
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  busy("Checking…", async () => {
    const summary = byId("summary").value;
    const transcript = await post("read", { source: source() });
    const result = await post("fix", { source: source(), summary });
    showForm(false);
    showReview({ transcript, summary, result });
    return byId("verdict");
  });
};

byId("summarize").onclick = () =>
  busy("Writing a summary. The first one also loads the models…", async () => {
    const transcript = await post("read", { source: source() });
    return showSummary(transcript, await post("summarize", { source: source() }));
  });

byId("back").onclick = () => {
  showForm(true);
  byId("source").focus();
};
byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) busy("Reading…", () => open(file, byId("source")));
};
for (const box of [byId("source"), byId("summary")]) {
  box.ondragover = () => box.classList.add("dropping");
  box.ondragleave = () => box.classList.remove("dropping");
}
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  const [file] = event.dataTransfer.files;
  event.target.classList.remove("dropping");
  if (!file) return;
  event.preventDefault(); // the browser would leave the page for the file
  showForm(true);
  busy("Reading…", () => open(file, byId(event.target.id === "summary" ? "summary" : "source")));
};
showForm(true);
