// Links words, keyframes, the curve and the player, with no request. Runs inside a gr.HTML, which supplies
// `element` and `watch`.
const all = (selector) => [...element.querySelectorAll(selector)];

function highlight(index) {
  all("[data-word]").forEach((node) => node.classList.toggle("active", node.dataset.word === index));
  const row = element.querySelector(`tr[data-word="${index}"]`);
  const regions = row ? JSON.parse(row.dataset.regions).flat() : [];
  const strongest = Math.max(...regions, 1e-6);
  const onVideo = 1 - Number(row?.dataset.sentinel);
  all(".regions i").forEach((cell, position) => {
    cell.style.opacity = row ? 0.8 * (1 - (regions[position] / strongest) * Math.sqrt(onVideo)) : 0;
  });
}

function seek(seconds) {
  // Just past the timestamp, which rounding could otherwise leave on the frame before.
  element.querySelector("video").currentTime = Number(seconds) + 0.001;
}

for (const type of ["pointerover", "focusin"]) {
  element.addEventListener(type, ({ target }) => highlight(target.closest("[data-word]")?.dataset.word));
}
element.addEventListener("pointerleave", () => highlight());
element.addEventListener("click", ({ target }) => {
  const time = target.closest("[data-time]")?.dataset.time;
  if (time) seek(time);
});
// Media events do not bubble, so these capture.
element.addEventListener("error", ({ target }) => target.closest(".player")?.classList.add("failed"), true);
element.addEventListener("loadstart", ({ target }) => target.closest(".player")?.classList.remove("failed"), true);

document.addEventListener("pointerover", ({ target }) => {
  const plot = target.closest?.("#curve .js-plotly-plot");
  if (!plot?.on) return;
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points }) => seek(points[0].x));
});

watch("value", () => {
  const id = element.querySelector("[data-caption]")?.dataset.caption;
  if (!id) return;
  const address = new URL(location);
  address.searchParams.set("caption", id);
  history.replaceState(null, "", address);
  if (element.getBoundingClientRect().top < 0 || innerWidth < 800) element.scrollIntoView();
});
