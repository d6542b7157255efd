// The form that creates a session. It is sent as typed: the server reads it, or says why not.
(() => {
  const form = document.getElementById("form");
  const button = document.getElementById("btn-create-session");
  const progress = document.getElementById("create-session-progress");
  const error = document.getElementById("create-session-error");

  function showChosenConfig() {
    for (const boxes of form.querySelectorAll("fieldset")) {
      boxes.hidden = boxes.disabled = boxes.id !== `config-${form.session_config.value}`;
    }
    button.disabled = false;
  }

  function refuse({ error: message, traceback = "", keys = [] }) {
    error.textContent = message;
    if (traceback.trim()) error.insertAdjacentHTML("beforeend", `<pre>${traceback}</pre>`); // escaped
    error.hidden = button.disabled = false;
    progress.textContent = "";
    const named = keys.map((key) => form.elements[`${form.session_config.value}.${key}`]).filter(Boolean);
    for (const box of named) box.classList.add("is-invalid");
    if (named.length) {
      named[0].closest("details").open = true;
      named[0].focus();
      named[0].scrollIntoView({ block: "center", behavior: "instant" });
    }
  }

  function create(event) {
    event.preventDefault();
    error.hidden = button.disabled = true;
    for (const box of form.querySelectorAll(".is-invalid")) box.classList.remove("is-invalid");
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/create_session`);
    socket.onopen = () => socket.send(JSON.stringify(Object.fromEntries(new FormData(form))));
    socket.onclose = () =>
      refuse({ error: "The server did not answer. Before you try again, see in another tab whether the session was created." });
    socket.onmessage = (message) => {
      const reply = JSON.parse(message.data);
      progress.textContent = reply.progress ?? "";
      if (reply.progress) return;
      socket.onclose = socket.onmessage = null;
      socket.close();
      if (reply.session_url) location.href = reply.session_url;
      else refuse(reply);
    };
  }

  form.addEventListener("submit", create);
  form.session_config.addEventListener("change", showChosenConfig);
  addEventListener("pageshow", showChosenConfig);
  showChosenConfig();
})();
