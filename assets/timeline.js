// A long video's list of segments. Runs inside the same gr.HTML as inspector.js and what-if.js.
const segmentButtons = () => all("#timeline [data-segment]");

async function openSegment(button, word) {
  const [place, number] = [element.querySelector("#segment"), Number(button.dataset.segment)];
  segmentButtons().forEach((other) => (other.ariaPressed = other === button));
  requests.get(place)?.abort();
  if (number) await fill(place, `segments/${number}`);
  else place.replaceChildren();
  place.ariaBusy = "false";
  movePlayheads();
  setLink({ segment: number });
  choose(place.querySelector(".evidence") ?? stored(), word);
  trigger("select", { segment: number });
}

element.addEventListener("click", ({ target }) => {
  const button = target.closest("#timeline [data-segment]");
  if (button) openSegment(button);
});

element.addEventListener("input", ({ target }) => {
  if (target.id !== "find-segment") return;
  const words = target.value.toLowerCase().split(/\s+/);
  for (const { parentElement: row, lastElementChild: text } of segmentButtons().slice(1)) {
    row.hidden = !words.every((word) => text.textContent.toLowerCase().includes(word));
  }
  element.querySelector("#no-segment").hidden = all("#timeline li:not([hidden])").length > 1;
});

function markPlaying() {
  const now = player().currentTime;
  for (const { classList, dataset } of segmentButtons()) classList.toggle("playing", dataset.time <= now && now < dataset.end);
}
element.addEventListener("timeupdate", markPlaying, true);

watch("value", () => {
  const timeline = element.querySelector("#timeline");
  const linked = new URL(location).searchParams;
  const number = Number(timeline?.dataset.opened) || Number(linked.get("segment"));
  const button = number && timeline?.querySelector(`[data-segment="${number}"]`);
  if (!button) return;
  seek(button.dataset.time);
  openSegment(button, number == linked.get("segment") ? String(linked.get("word") - 1) : undefined);
  button.closest("ol").scrollTop = button.offsetTop - 60;
});
