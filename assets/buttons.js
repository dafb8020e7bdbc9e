// Runs inside a gr.HTML, which supplies `element` and `trigger`.
element.addEventListener("click", ({ target }) => {
  const data = { ...target.closest("button")?.dataset };
  if ("offset" in data) trigger("submit", data);
  else if (Object.keys(data).length) trigger("click", data);
});
