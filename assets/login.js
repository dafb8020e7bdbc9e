// The form stands at the address that was asked for, so a reload leads there.
const form = document.querySelector("form");
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (response.ok) location.reload();
  else form.querySelector(".notice").textContent = (await response.json()).detail;
});
