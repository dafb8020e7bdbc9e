// A reference is edited in place: Enter or leaving it saves, and Escape undoes. Runs inside a gr.HTML.
element.addEventListener("click", ({ target }) => {
  if (!target.matches(".edit")) return;
  const text = target.closest("li").querySelector("span");
  const before = text.textContent;
  text.contentEditable = "plaintext-only";
  text.focus();
  getSelection().selectAllChildren(text);
  text.onkeydown = (event) => {
    if (event.key === "Escape") text.textContent = before;
    if (event.key === "Escape" || event.key === "Enter") {
      event.preventDefault();
      target.focus();
    }
  };
  text.onblur = () => {
    text.removeAttribute("contenteditable");
    const edited = text.textContent;
    text.textContent = before; // until the server has accepted it
    if (edited !== before) trigger("edit", { reference: target.value, text: edited });
  };
});
