// The dot nearest the pointer is read out, and a click chooses its channel, as the buttons do. Runs inside a gr.HTML.
function nearestDot({ target, clientX, clientY }) {
  const plot = target.closest(".scatter > svg");
  if (!plot) return;
  const { left, top } = plot.getBoundingClientRect();
  const distance = ({ cx, cy }) => Math.hypot(left + cx.baseVal.value - clientX, top + cy.baseVal.value - clientY);
  return [...plot.querySelectorAll("circle")].reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
}

function readOut(dot) {
  element.querySelector(".pointed")?.classList.remove("pointed");
  dot?.classList.add("pointed");
  const text = dot ? `#${dot.dataset.channel}: ${Number(dot.dataset.weight).toFixed(3)}` : "";
  element.querySelector("output")?.replaceChildren(text);
}

element.addEventListener("pointermove", (event) => readOut(nearestDot(event)));
element.addEventListener("pointerleave", () => readOut());
element.addEventListener("click", (event) => {
  const dot = nearestDot(event);
  if (dot) trigger("select", { channel: dot.dataset.channel });
});
