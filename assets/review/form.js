// The answer being given, and the form that shows it.
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const node = (tag, properties) => Object.assign(document.createElement(tag), properties);
const NO_CAPTION = "(no caption)";
let draft, scale, cursor;

function fillForm(task, kept) {
  const blank = { precision: null, recall: null, preference: null, wrong_words: [], correction: "", comment: "" };
  draft = { ...blank, ...task.earlier, ...kept };
  draft.fluent ??= true;
  [scale, cursor] = [draft.precision && !draft.recall ? "recall" : "precision", null];
  const words = task.captions[0].split(" ").filter(Boolean);
  one("#words").replaceChildren(...(words.length ? words.map((textContent) => node("button", { textContent })) : [NO_CAPTION]));
  task.captions.forEach((text, side) => (all(".choice span")[side].textContent = text || NO_CAPTION));
  one("#references ul").replaceChildren(...task.references.map((textContent) => node("li", { textContent })));
  one("#references").hidden = !task.references.length;
  all("#task input").forEach((input) => (input.value = draft[input.name]));
  drawForm();
}

function drawForm() {
  all("#words button").forEach((word, place) => {
    word.ariaPressed = draft.wrong_words.includes(place);
    word.classList.toggle("cursor", place === cursor);
  });
  all(".scale").forEach((group) => group.classList.toggle("cursor", group.dataset.scale === scale));
  all("[data-score]").forEach((score) => (score.ariaPressed = draft[score.parentNode.dataset.scale] == score.dataset.score));
  all(".choice").forEach((choice) => (choice.ariaPressed = draft.preference === choice.dataset.preference));
  one("[data-action=fluency]").ariaPressed = !draft.fluent;
  one("#hint").textContent = "";
}

function giveScore(name, score) {
  draft[name] = score;
  scale = name === "precision" ? "recall" : "precision";
}

function markWord(place) {
  const others = draft.wrong_words.filter((wrong) => wrong !== place);
  draft.wrong_words = others.length < draft.wrong_words.length ? others : [...others, place];
}

// Returns whether the key is one of the rubric's.
function rubricKey(key) {
  const words = all("#words button").length;
  if (/^[1-5]$/.test(key)) giveScore(scale, Number(key));
  else if (key === "arrowup" || key === "arrowdown") scale = key === "arrowup" ? "precision" : "recall";
  else if (key === "arrowright" && words) cursor = ((cursor ?? -1) + 1) % words;
  else if (key === "arrowleft" && words) cursor = ((cursor ?? 0) + words - 1) % words;
  else if (key === "x" && cursor !== null) markWord(cursor);
  else return false;
  return true;
}
