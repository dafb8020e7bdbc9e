// Sends the form, and says how much work it asks for. Runs inside a gr.HTML, which supplies `element`, `trigger` and `watch`.
function estimate() {
  const form = element.querySelector("form");
  if (!form) return;
  const fields = new FormData(form);
  const runs = [...form.querySelectorAll("[name=run]:checked")];
  const systems = runs.length + fields.has("human");
  const clips = Math.min(fields.get("clips"), ...runs.map((run) => run.dataset.clips));
  const items = clips * (fields.get("kind") === "ab" ? (systems * (systems - 1)) / 2 : systems);
  form.querySelector("output").value = runs.length ? `Up to ${items} items, and ${items * fields.get("ratings_per_item")} ratings.` : "";
}

element.addEventListener("input", estimate);
element.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = new FormData(event.target);
  trigger("submit", { fields: Object.fromEntries(fields), runs: fields.getAll("run") });
});
watch("value", estimate);
