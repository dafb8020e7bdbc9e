// Asks the server for what-ifs and for the faithfulness test. Runs inside the same gr.HTML as inspector.js.
const form = () => element.querySelector("#what-if form");
const requests = new Map();

// Only the latest request for a place may fill it. Returns whether this one did, if only with its failure.
async function fill(place, part, query = "") {
  requests.get(place)?.abort();
  const request = new AbortController();
  requests.set(place, request);
  place.ariaBusy = "true";
  let problem;
  try {
    const { caption } = place.closest("[data-caption]").dataset;
    const response = await fetch(`captions/${caption}/${part}.html?${query}`, { signal: request.signal });
    if (response.ok) place.innerHTML = await response.text();
    else {
      const { detail } = await response.json();
      problem = Array.isArray(detail) ? `${detail[0].loc[1]}: ${detail[0].msg}.` : detail;
    }
  } catch {
    if (request.signal.aborted) return false;
    problem = "The server did not answer.";
  }
  place.ariaBusy = "false";
  if (!problem) return true;
  place.querySelector(":scope > :is(.side-by-side, .evidence)")?.remove();
  all(":scope > p", place).forEach((old) => old.remove());
  place.prepend(Object.assign(document.createElement("p"), { className: "notice", role: "alert", textContent: problem }));
  return true;
}

function changes() {
  const usual = (field) => (field.options ? field.querySelector("[selected]").value : field.defaultValue);
  const isChanged = (field) => (field.type === "checkbox" ? field.checked : field.value !== usual(field) && field.value);
  return new URLSearchParams(all("[name]", form()).filter(isChanged).map(({ name, value }) => [name, value]));
}

async function compare() {
  const place = element.querySelector("#comparison");
  if (!form().reportValidity()) return;
  const query = changes();
  if (!query.size) return clearComparison();
  if (stored().querySelector(".heatmap small")) query.set("faithfulness", "true");
  if (!(await fill(place, "what-if", query))) return;
  movePlayheads();
  element.querySelector("#what-if").scrollIntoView();
}

function clearComparison() {
  const place = element.querySelector("#comparison");
  requests.get(place)?.abort();
  place.ariaBusy = "false";
  place.replaceChildren();
}

function reset() {
  form().reset();
  all(".pinned").forEach((chip) => chip.remove());
  clearComparison();
}

function pinPlayhead(button) {
  const value = player().currentTime.toFixed(2);
  if (all(".pinned input").some((pinned) => pinned.value === value)) return;
  const chip = Object.assign(document.createElement("label"), { className: "pinned" });
  chip.append(Object.assign(document.createElement("input"), { type: "checkbox", name: "pin", checked: true, value }));
  chip.append(`${Number(value).toFixed(1)} s`);
  button.before(chip);
  compare();
}

element.addEventListener("change", ({ target }) => {
  if (!form()?.contains(target)) return;
  // A keyframe is dropped or pinned, never both.
  const twins = target.checked ? all('[type="checkbox"]').filter((box) => box !== target && box.value === target.value) : [];
  twins.forEach((box) => (box.checked = false));
  compare();
});
element.addEventListener("submit", (event) => {
  event.preventDefault();
  compare();
});
element.addEventListener("click", ({ target }) => {
  if (target.id === "test-attention") fill(element.querySelector("#attention"), "faithfulness");
  if (target.id === "pin-playhead") pinPlayhead(target);
  if (target.id === "reset") reset();
  if (target.id === "recaption") trigger("click");
});
// On the document, since the references have such buttons too.
document.addEventListener("click", ({ target }) => {
  if (!target.matches?.("button.trace") || !form()) return;
  form().elements.sentence.value = target.value;
  compare();
});

watch("value", () => {
  requests.forEach((request) => request.abort());
  requests.clear();
  if (form()) reset();
});
