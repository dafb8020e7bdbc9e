// Arrow keys move between the cards, and Enter opens one. Runs inside a gr.HTML.
element.addEventListener("keydown", (event) => {
  const cards = [...element.querySelectorAll(".clip")];
  const across = cards.filter((card) => card.offsetTop === cards[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (!step || !cards.includes(event.target)) return;
  cards[cards.indexOf(event.target) + step]?.focus();
  event.preventDefault();
});
element.addEventListener("click", ({ target }) => target.closest("[data-offset]") && scrollTo(0, 0));
