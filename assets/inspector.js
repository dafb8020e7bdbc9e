// Links the words, keyframes, curve and player, with no request. Runs inside a gr.HTML, which supplies `element`
// and `watch`.
const all = (selector, within = element) => [...within.querySelectorAll(selector)];
const sum = (values) => values.reduce((total, value) => total + value, 0);
const player = () => element.querySelector("video");
const extent = (track) => [Number(track.ariaValueMin), track.ariaValueMax - track.ariaValueMin];
const stored = () => element.querySelector("#stored");

// With no index, the view goes back to the word last clicked.
function highlight(view, index = view.dataset.chosen) {
  const word = view.querySelector(`.words [data-word="${index}"]`);
  const attention = JSON.parse(word?.dataset.attention ?? "[]");
  const onVideo = sum(attention);
  // What went to a keyframe as a whole lights all its cells alike.
  const regions = JSON.parse(word?.dataset.regions ?? "[]").flatMap((cells, frame) =>
    cells.map((cell) => cell + Math.max(0, attention[frame] - sum(cells)) / cells.length),
  );
  const strongest = Math.max(...regions, 1e-9);
  view.classList.toggle("looking", Boolean(word));
  all("[data-word]", view).forEach((node) => node.classList.toggle("active", node.dataset.word === index));
  all("[data-keyframe]", view).forEach((node) => {
    const share = attention[node.dataset.keyframe];
    node.style.setProperty("--lit", word ? (share / Math.max(...attention, 1e-9)) * onVideo : 0);
    node.querySelector("output")?.replaceChildren(word ? `${Math.round(100 * share)}%` : "");
  });
  all(".regions i", view).forEach((cell, place) => {
    cell.style.opacity = word ? 0.75 * (1 - Math.cbrt(regions[place] / strongest) * Math.sqrt(onVideo)) : 0;
  });
}

function seek(seconds) {
  // Just past the timestamp, which rounding could otherwise leave on the frame before.
  player().currentTime = Number(seconds) + 0.001;
  movePlayheads();
}

function movePlayheads() {
  for (const track of all(".track")) {
    const [start, length] = extent(track);
    const share = Math.min(Math.max((player().currentTime - start) / length, 0), 1);
    track.ariaValueNow = (start + share * length).toFixed(1);
    track.querySelector(".playhead").style.left = `${100 * share}%`;
  }
}

function followPlayback() {
  movePlayheads();
  if (player() && !player().paused) requestAnimationFrame(followPlayback);
}

function choose(view, index) {
  const word = view.querySelector(`.words [data-word="${index}"]`);
  if (word) view.dataset.chosen = index;
  else delete view.dataset.chosen;
  highlight(view);
  if (word) seek(word.dataset.time);
  if (view === stored() || view.closest("#segment")) setLink({ word: word ? Number(index) + 1 : 0 });
}

// A part that is 0 is left out of the address.
function setLink(parts) {
  const address = new URL(location);
  for (const [name, value] of Object.entries({ caption: element.querySelector("article").dataset.caption, ...parts })) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, "", address);
  element.querySelector("#link").href = address;
}

for (const type of ["pointerover", "focusin"]) {
  element.addEventListener(type, ({ target }) => {
    const index = target.closest("[data-word]")?.dataset.word;
    all(".evidence").forEach((view) => highlight(view, view.contains(target) ? index : undefined));
  });
}
element.addEventListener("pointerleave", () => all(".evidence").forEach((view) => highlight(view)));

element.addEventListener("click", (event) => {
  const [timed, track, link] = ["[data-time]", ".track", "#link"].map((selector) => event.target.closest(selector));
  if (timed?.dataset.word) choose(timed.closest(".evidence"), timed.dataset.word);
  else if (timed) seek(timed.dataset.time);
  else if (track) {
    const { left, width } = track.getBoundingClientRect();
    const [start, length] = extent(track);
    seek(start + ((event.clientX - left) / width) * length);
  } else if (link && navigator.clipboard) {
    event.preventDefault();
    navigator.clipboard.writeText(link.href).then(() => link.classList.add("copied"));
    setTimeout(() => link.classList.remove("copied"), 2000);
  }
});

element.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (key === "Escape" && target.closest(".evidence")) choose(target.closest(".evidence"));
  else if (step && target.matches(".words button")) target[step > 0 ? "nextElementSibling" : "previousElementSibling"]?.focus();
  else if (step && target.matches(".track")) seek(Math.max(0, player().currentTime + (step * extent(target)[1]) / 40));
  else return;
  event.preventDefault();
});

// Media events do not bubble, so these capture.
element.addEventListener("play", followPlayback, true);
element.addEventListener("timeupdate", movePlayheads, true);
element.addEventListener("error", ({ target }) => target === player() && explainFailure(target), true);
element.addEventListener("loadstart", ({ target }) => target.parentElement.classList.remove("failed", "loaded"), true);
element.addEventListener("loadedmetadata", ({ target }) => target.parentElement.classList.add("loaded"), true);

async function explainFailure({ src, parentElement: frame }) {
  const answer = await fetch(src, { headers: { Range: "bytes=0-0" } }).then((response) => response.json()).catch(() => ({}));
  frame.querySelector(".notice").textContent = `The video cannot be played. ${answer.detail ?? ""}`;
  frame.classList.add("failed");
}

watch("value", () => {
  if (!stored()) return history.replaceState(null, "", location.pathname);
  // The same player may be reused: its file may be back, or it may be loaded already.
  if (player().error) player().load();
  player().parentElement.classList.toggle("loaded", player().readyState > 0);
  const linked = new URL(location).searchParams;
  const isLinked = linked.get("caption") === stored().closest("[data-caption]").dataset.caption;
  if (!isLinked) setLink({ segment: 0 });
  if (!isLinked || !linked.has("segment")) choose(stored(), isLinked ? String(linked.get("word") - 1) : undefined);
  // A little later, since this tab may only now be coming into view.
  setTimeout(() => (innerWidth < 800 ? element.parentElement.closest(".column").scrollIntoView() : scrollTo(0, 0)), 50);
});
