// Google's script loads only once someone agrees, so it learns nothing of those who decline.
// If it is blocked or slow, the form goes without a token.
"use strict";
{
  const PATIENCE_MS = 5000;
  const token = document.querySelector("[name=recaptcha_token]");
  const { script, key, action, waiting } = token.dataset;
  let state = "idle";

  const mint = () =>
    new Promise((resolve, reject) => {
      const tag = Object.assign(document.createElement("script"), { src: script, onerror: reject });
      tag.onload = () => grecaptcha.ready(async () => resolve(grecaptcha.execute(key, { action })));
      document.head.append(tag);
    });

  token.form.addEventListener("submit", async (event) => {
    const button = event.submitter;
    if (state === "sending" || button?.value !== "True") return (state = "sending");
    event.preventDefault();
    if (state === "waiting") return;
    state = "waiting";
    button.textContent = waiting ?? button.textContent;
    const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, ""));
    token.value = await Promise.race([mint().catch(() => ""), timeout]);
    if (state !== "waiting") return; // they declined meanwhile
    state = "sending";
    token.form.requestSubmit(button);
  });
}
