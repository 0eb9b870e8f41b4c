// Every figure is already in the page. This only chooses which ones are in sight.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function choose(name, value) {
  for (const control of all(`[name="${name}"]`)) {
    if (control.type === "radio") control.checked = control.value === value;
    else control.value = value;
  }
  for (const part of all(`[data-${name}]`)) part.toggleAttribute("hidden", part.dataset[name] !== value);
  if (name === "class") outline(value);
  pauseHidden();
}

// A player that is out of sight could not be stopped.
function pauseHidden() {
  for (const player of all("[hidden] audio, details:not([open]) audio")) player.pause();
}

function unfold(link) {
  document.getElementById(link.slice(1))?.querySelector(".folded > details")?.setAttribute("open", "");
}

function outline(value) {
  for (const cell of all(".in-row, .in-column")) cell.classList.remove("in-row", "in-column");
  for (const chosen of all(`[data-row="${value}"]`)) {
    chosen.classList.add("in-row");
    for (const row of chosen.closest("table").rows) row.cells[chosen.sectionRowIndex + 1].classList.add("in-column");
  }
}

function highlight(map, position) {
  all(".dots path", map).forEach((path, at) => path.classList.toggle("faint", position >= 0 && at !== position));
}

function moveThreshold(slider) {
  const detector = slider.closest(".detector");
  const [threshold, across, onCurve, ...figures] = slider.dataset.points.split("|")[slider.value].split(";");
  all("[data-count], [data-rate]", detector).forEach((cell, at) => { cell.textContent = figures[at]; });
  detector.querySelector("output").textContent = threshold;
  slider.ariaValueText = [threshold, ...all("[data-rate]", detector).map(rate => rate.parentElement.textContent)].join(", ");
  detector.querySelector(".operating").setAttribute("transform", `translate(${onCurve})`);
  detector.querySelector(".threshold").setAttribute("transform", `translate(${across})`);
}

// A scroll bar may be invisible, so a box that holds more than it shows says so.
function addScrollCue(box) {
  const cue = Object.assign(document.createElement("p"), { className: "note scroll-cue", hidden: true });
  box.before(cue);
  new ResizeObserver(() => {
    const ways = [box.scrollWidth > box.clientWidth + 1 && "sideways →", box.scrollHeight > box.clientHeight + 1 && "down ↓"].filter(Boolean);
    cue.textContent = `Scroll the table ${ways.join(" and ")} for the rest.`;
    cue.hidden = !ways.length;
  }).observe(box);
}

function sayUnplayable(player) {
  player.replaceWith(Object.assign(document.createElement("small"), { className: "silent", textContent: "No audio. This browser cannot play the clip." }));
}

all(".scroll").forEach(addScrollCue);
for (const player of all("audio")) {
  if (player.error) sayUnplayable(player);
  player.addEventListener("error", () => sayUnplayable(player));
  player.addEventListener("play", () => all("audio").forEach(other => other === player || other.pause()));
}
addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach(each => { each.open = false; }), { once: true });
});
for (const slider of all('[type="range"]')) slider.addEventListener("input", () => moveThreshold(slider));
document.addEventListener("change", ({ target }) => {
  if (target.type === "range") return;
  const map = target.closest(".map");
  if (map) highlight(map, Number(target.value));
  else choose(target.name, target.value);
});
document.addEventListener("toggle", pauseHidden, true);
for (const link of all("nav a")) link.addEventListener("click", () => unfold(link.hash));
unfold(location.hash);
for (const row of all("[data-row]")) row.addEventListener("click", () => choose("class", row.dataset.row));
const first = document.querySelector('select[name="class"], [name="class"]:checked');
if (first) outline(first.value);
