// Enter adds the tag typed. Runs inside a gr.HTML.
element.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches("input")) return;
  trigger("click", { tag: target.value, present: "true" });
  target.value = "";
});
