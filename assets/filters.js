// Sends the filled-in fields as they change. Runs inside a gr.HTML, which supplies `element`, `trigger` and `watch`.
function send() {
  const fields = Object.fromEntries([...new FormData(element.querySelector("form"))].filter(([, value]) => value));
  if (fields.videos) fields.videos = JSON.parse(fields.videos);
  trigger("input", { fields });
}
element.addEventListener("input", send);
element.addEventListener("submit", (event) => event.preventDefault());
watch("value", () => element.querySelector("form")?.reset());
