"use strict";

// Show a list one step at a time, and light up what each step is about.
function startTour(tour) {
  const steps = all("li", tour);
  const controls = document.createElement("li");
  controls.className = "tour-controls";
  controls.innerHTML = `<button type="button" class="button quiet">Back</button>
    <button type="button" class="button">Next tip</button><span class="note"></span>`;
  const [back, next, counter] = controls.children;
  const onward = document.querySelector(".buttons .button");
  let current = 0;

  function show(index) {
    current = index;
    steps.forEach((step, number) => (step.hidden = number !== index));
    all(".pointed-at").forEach((element) => element.classList.remove("pointed-at"));
    all(steps[index].dataset.pointsAt).forEach((element) => element.classList.add("pointed-at"));
    counter.textContent = `${index + 1} of ${steps.length}`;
    back.disabled = index === 0;
    next.disabled = index === steps.length - 1;
    onward.classList.toggle("quiet", !next.disabled);
    if (document.activeElement.disabled) (next.disabled ? back : next).focus();
  }

  back.onclick = () => show(current - 1);
  next.onclick = () => show(current + 1);
  tour.setAttribute("aria-live", "polite");
  tour.append(controls);
  show(0);
}

all("[data-tour]").forEach(startTour);
