// J and K step through the search's results. Runs inside a gr.HTML.
document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const typing = target.isContentEditable || target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing || ctrlKey || metaKey || altKey || !element.checkVisibility()) return;
  [...element.querySelectorAll("button")].find((button) => button.ariaKeyShortcuts === key)?.click();
});
