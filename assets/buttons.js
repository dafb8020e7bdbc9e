// Runs inside a gr.HTML, which supplies `element` and `trigger`.
element.addEventListener("click", ({ target }) => {
  const data = { ...target.closest("button")?.dataset };
  if (data.confirm && !confirm(data.confirm)) return;
  if (Object.keys(data).length) trigger(data.event ?? "click", data);
});
