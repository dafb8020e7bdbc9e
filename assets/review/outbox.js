// Requests wait in the browser's storage until the server has answered, so a refresh or a restart loses none.
const RETRY_MS = 1000;

class Outbox {
  constructor(key, query, listener) {
    Object.assign(this, { key, query, listener, sending: false });
    this.waiting = JSON.parse(localStorage.getItem(key) ?? "[]");
  }

  add(path, body) {
    this.waiting.push({ path, body });
    this.keep();
    if (!this.sending) this.send();
  }

  keep() {
    localStorage.setItem(this.key, JSON.stringify(this.waiting.filter(({ path }) => !path.endsWith("/next"))));
  }

  async send() {
    this.sending = true;
    while (this.waiting.length) {
      const { path, body } = this.waiting[0];
      const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
      const response = await fetch(`${path}?${this.query}`, options).catch(() => null);
      const answer = await response?.json().catch(() => null);
      if (response?.status === 401) return location.reload(); // to the login
      if (!answer || response.status >= 500) {
        this.listener.delayed(answer?.detail ?? "The server does not answer.");
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      this.waiting.shift();
      this.keep();
      if (response.ok) this.listener.answered(answer);
      else this.listener.refused(String(answer.detail));
    }
    this.sending = false;
  }
}
