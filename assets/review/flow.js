// Moves from item to item. The next shows at once, while the answer is on its way.
const asked = new URLSearchParams(location.search);
const reviewer = ACCOUNT || asked.get("name")?.trim();
const study = asked.has("study") ? STUDIES.find(({ id }) => id == asked.get("study")) : STUDIES.length === 1 && STUDIES[0];
const storageKey = (part) => `edgevidcap-${part}-${study.id}-${reviewer.toLowerCase()}`;
let progress, shown, shownAt, outbox, undoing;

const itemPath = (token) => `${study.id}/items/${token}`;

function draw() {
  const task = progress.tasks[0];
  const sending = outbox.waiting.length > 0;
  one("main").hidden = !task;
  one("#finished").hidden = Boolean(task) || sending;
  one("#saving").textContent = sending ? "Saving…" : progress.done ? "Saved" : "";
  one("#count").textContent = `${progress.done} done, ${progress.left} to go`;
  Object.assign(one("progress"), { hidden: false, max: progress.done + progress.left || 1, value: progress.done });
  all("[data-action=undo]").forEach((button) => (button.disabled = !progress.done));
  showVideo(progress.tasks, task?.token !== shown?.token);
  if (task && task.token !== shown?.token) {
    fillForm(task, JSON.parse(localStorage.getItem(storageKey(task.token))));
    shownAt = performance.now();
    scrollTo(0, 0); // on a phone the video is far above the buttons
  }
  shown = task;
}

function answered(latest) {
  // The server has not yet heard of the answers that still wait.
  const unsent = latest.tasks.filter(({ token }) => outbox.waiting.some(({ path }) => path === itemPath(token)));
  const tasks = latest.tasks.filter((task) => !unsent.includes(task));
  if (undoing && outbox.waiting.length) return;
  if (undoing === "wanted" && latest.last) {
    undoing = "sent";
    return outbox.add(`${itemPath(latest.last)}/undo`);
  }
  progress = { done: latest.done + unsent.length, left: latest.left - unsent.length, tasks };
  undoing = null;
  one("#problem").textContent = "";
  draw();
}

function refused(why) {
  one("#problem").textContent = `${why} That answer was not saved.`;
  one("main").hidden = true;
  one("#saving").textContent = "";
}

function submit(outcome) {
  const complete = study.kind === "ab" ? draft.preference : draft.precision && draft.recall;
  if (outcome === "rated" && !complete) {
    one("#hint").textContent = study.kind === "ab" ? "Choose A, B or a tie." : "Choose both a precision and a recall.";
    return;
  }
  const seconds = (draft.seconds ?? 0) + (performance.now() - shownAt) / 1000;
  const texts = { comment: draft.comment.toWellFormed(), correction: draft.correction.toWellFormed() };
  outbox.add(itemPath(shown.token), { ...draft, ...texts, outcome, seconds: Number(seconds.toFixed(2)) });
  localStorage.removeItem(storageKey(shown.token));
  progress = { done: progress.done + 1, left: progress.left - 1, tasks: progress.tasks.slice(1) };
  draw();
}

function edited() {
  localStorage.setItem(storageKey(shown.token), JSON.stringify(draft));
  drawForm();
}

const ACTIONS = {
  save: () => submit("rated"),
  skip: () => submit("skipped"),
  broken: () => submit("broken"),
  undo() {
    undoing = "wanted"; // the server names the last answer, once it has them all
    outbox.add(`${study.id}/next`);
  },
  fluency() {
    draft.fluent = !draft.fluent;
    edited();
  },
  play: () => (shownVideo().paused ? play() : shownVideo().pause()),
  replay,
  sound: toggleSound,
};

function onClick({ target, detail }) {
  const button = target.closest("main button, #finished button");
  if (!button || undoing) return;
  if (detail) button.blur(); // or Enter would press it again
  const { action, score, preference } = button.dataset;
  if (action) return detail > 1 || ACTIONS[action](button); // a double click's second half would meet the next item
  if (score) giveScore(button.parentNode.dataset.scale, Number(score));
  else if (preference) draft.preference = preference;
  else markWord(all("#words button").indexOf(button));
  edited();
}

function onKey(event) {
  const { target } = event;
  const key = event.key === " " ? "space" : event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("input")) return (key === "enter" || key === "escape") && target.blur();
  if (target.matches("button, a") && (key === "enter" || key === "space")) return;
  const control = all(`[aria-keyshortcuts="${CSS.escape(key)}"]`).find((found) => found.checkVisibility());
  if (control?.matches("input")) {
    if (control.name === "correction") control.value ||= shown.captions[0];
    control.focus();
  } else if (control) {
    if (!event.repeat) control.click();
  } else if (shown && !undoing && study.kind === "rubric" && rubricKey(key)) edited();
  else return;
  event.preventDefault();
}

function begin() {
  if (!ACCOUNT) {
    localStorage.setItem("edgevidcap-rater", reviewer);
    Object.assign(one("#rename"), { textContent: `${reviewer} (change)`, href: `?study=${study.id}` });
  }
  all("[data-kind]").forEach((part) => (part.hidden = part.dataset.kind !== study.kind));
  all("[data-score]").forEach(({ parentNode, dataset, lastChild }) => (lastChild.textContent = study.anchors[parentNode.dataset.scale][dataset.score]));
  one("#instructions").textContent = study.instructions;
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  document.addEventListener("input", ({ target }) => {
    draft[target.name] = target.value;
    edited();
  });
  const delayed = (why) => (one("#problem").textContent = `${why} Your answers are kept here, and will be sent.`);
  outbox = new Outbox(storageKey("outbox"), new URLSearchParams({ name: reviewer }), { answered, refused, delayed });
  outbox.add(`${study.id}/next`);
}

function askWho() {
  const { name, study: choice } = one("#entry").elements;
  one("#entry").hidden = false;
  if (asked.has("study") && !study) one("#problem").textContent = "That study is not open.";
  if (study) choice.value = study.id;
  if (name) name.value = localStorage.getItem("edgevidcap-rater") ?? "";
  (name ?? choice)?.focus();
}

if (study && reviewer) begin();
else askWho();
