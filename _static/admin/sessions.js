// The admin's list of sessions: times in the reader's zone, and buttons only for a choice.
for (const cell of document.querySelectorAll("[data-seconds]")) {
  const created = new Date(cell.dataset.seconds * 1000);
  cell.textContent = created.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

function offerButtons() {
  const isChosen = document.querySelector("[name=session]:checked");
  for (const button of document.querySelectorAll("[formaction]")) button.disabled = !isChosen;
}
addEventListener("change", offerButtons);
addEventListener("pageshow", offerButtons);
