// Show a list one tip at a time, and light up what each tip is about.
"use strict";

for (const tour of document.querySelectorAll("[data-tour]")) {
  const controls = tour.querySelector(".tour-controls");
  const tips = [...tour.children].filter((item) => item !== controls);
  const [back, next, counter] = controls.children;
  const onward = document.querySelector(".buttons .button");
  let current = 0;
  let pointedAt = [];

  const show = (index) => {
    current = Math.max(0, Math.min(index, tips.length - 1));
    const isLast = current === tips.length - 1;
    tips.forEach((tip) => (tip.hidden = tip !== tips[current]));
    pointedAt.forEach((element) => element.classList.remove("pointed-at"));
    const selector = tips[current].dataset.pointsAt;
    pointedAt = selector ? [...tour.closest("[data-toured]").querySelectorAll(selector)] : [];
    pointedAt.forEach((element) => element.classList.add("pointed-at"));
    counter.textContent = `${current + 1} / ${tips.length}`;
    // A button that is really disabled would drop the keyboard's place.
    back.setAttribute("aria-disabled", current === 0);
    next.setAttribute("aria-disabled", isLast);
    onward.classList.toggle("quiet", !isLast);
  };

  const goTo = (index) => {
    show(index);
    if (!pointedAt.length) return;
    const target = pointedAt[0].closest(".chart") ?? pointedAt[0];
    if (tour.classList.contains("pinned")) target.style.scrollMarginTop = `${tour.offsetHeight + 8}px`;
    target.scrollIntoView({ block: "nearest" });
  };

  back.onclick = () => goTo(current - 1);
  next.onclick = () => goTo(current + 1);
  tour.setAttribute("aria-live", "polite");
  tour.classList.add("running");
  controls.hidden = false;
  show(0);
}
