// Reordering a list's rows by dragging: anywhere with a mouse, and by their `.grip` with a finger.

const SLACK_PIXELS = 5;
const EDGE_PIXELS = 40;

/** The rows move at once, and `onMoved` is then given the one that did. Grips take the arrow keys. */
export function reorderable(list, onMoved) {
  function follow(row, y) {
    const middle = (other) => other.getBoundingClientRect().top + other.offsetHeight / 2;
    const below = [...list.children].find((other) => other !== row && middle(other) > y);
    if (row.nextElementSibling !== (below ?? null)) list.insertBefore(row, below ?? null);
    const { top, bottom } = list.getBoundingClientRect();
    list.scrollTop += Math.max(0, y - bottom + EDGE_PIXELS) + Math.min(0, y - top - EDGE_PIXELS);
  }

  list.addEventListener("dragstart", (event) => event.preventDefault());
  list.addEventListener("pointerdown", (down) => {
    const row = down.target.closest("li");
    const held = down.pointerType === "mouse" || down.target.closest(".grip");
    if (!row || !held || down.button) return;
    const drag = new AbortController();
    const onMove = ({ clientY }) => {
      if (Math.abs(clientY - down.clientY) > SLACK_PIXELS) row.classList.add("dragged");
      if (row.matches(".dragged")) follow(row, clientY);
    };
    const onUp = () => {
      drag.abort();
      if (row.matches(".dragged")) onMoved(row);
      row.classList.remove("dragged");
    };
    addEventListener("pointermove", onMove, drag);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, onUp, drag);
  });
  list.addEventListener("keydown", (event) => {
    const row = event.target.matches(".grip") && event.target.closest("li");
    // Moving the neighbour leaves the focus where it is.
    if (event.key === "ArrowUp" && row.previousElementSibling)
      row.after(row.previousElementSibling);
    else if (event.key === "ArrowDown" && row.nextElementSibling)
      row.before(row.nextElementSibling);
    else return;
    event.preventDefault();
    onMoved(row);
  });
}
