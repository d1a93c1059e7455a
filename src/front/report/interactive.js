// Choosing a step lights up its links and neighbours, and shows its row of the table beside the drawings.
// Choosing a group opens it.
const panel = document.querySelector("aside");

function mark(node, name) {
  document.querySelectorAll(`[data-node="${node}"]`).forEach((element) => element.classList.add(name));
}

function choose(node) {
  document.querySelectorAll(".chosen, .near").forEach((element) => element.classList.remove("chosen", "near"));
  document.body.classList.toggle("choosing", node !== undefined);
  const row = document.querySelector(`tr[data-node="${node}"]`);
  const titles = [...document.querySelectorAll(`.bar[data-node="${node}"] > title`)];
  const lines = titles.map(({ textContent }) => Object.assign(document.createElement("div"), { textContent }));
  panel.replaceChildren(...(row ? row.cloneNode(true).children : lines));
  panel.hidden = !panel.hasChildNodes();
  mark(node, "chosen");
  for (const edge of document.querySelectorAll(`[data-from="${node}"], [data-to="${node}"]`)) {
    edge.classList.add("near");
    mark(edge.dataset.from, "near");
    mark(edge.dataset.to, "near");
  }
}

// The chosen step stays in the middle, or else the time that was there.
function zoom(button) {
  const section = button.closest("section");
  const scroller = section.querySelector(".scroller");
  const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
  section.querySelector("[data-zoom]").dataset.zoom = button.value;
  section.querySelectorAll("button").forEach((other) => other.setAttribute("aria-pressed", other === button));
  scroller.scrollLeft = middle * scroller.scrollWidth - scroller.clientWidth / 2;
  scroller.querySelector(".chosen rect")?.scrollIntoView({ block: "nearest", inline: "center" });
}

document.addEventListener("click", ({ target }) => {
  const node = target.closest("[data-node]")?.dataset.node;
  const group = document.querySelector(`[data-group="${node}"]`);
  if (target.matches(".zoom button")) {
    zoom(target);
  } else if (group) {
    choose(undefined);
    group.open = true;
    group.scrollIntoView();
  } else if (!panel.contains(target) && !target.closest("summary")) {
    choose(node);
  }
});
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter") choose(target.dataset.node);
  if (key === "Escape") choose(undefined);
});
