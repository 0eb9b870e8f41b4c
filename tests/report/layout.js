// The faults of layout that a reader would meet in a window, in words.
view => {
  const page = view.document, faults = [], width = page.documentElement.clientWidth;
  const box = each => each.getBoundingClientRect();
  const shown = (selector, within = page) => [...within.querySelectorAll(selector)].filter(each => box(each).width > 0);
  const named = each => each.textContent.trim().slice(0, 40);

  if (page.documentElement.scrollWidth > width) faults.push(`the page is ${page.documentElement.scrollWidth} wide`);
  for (const each of shown(".scroll")) {
    if (each.scrollWidth <= each.clientWidth + 1) continue;
    if (!each.querySelector(".matrix")) faults.push(`columns are out of sight: ${each.getAttribute("aria-label")}`);
    else if (!shown(".scroll-cue", each.parentElement).length) faults.push("a matrix scrolls without a cue");
  }
  for (const cell of shown("th, td:not(.plot), .tile, .cells p")) {
    if (cell.scrollWidth > cell.clientWidth + 2) faults.push(`text leaves its box: ${named(cell)}`);
  }
  for (const each of shown(".halves, .leaderboard, .stress")) {
    const tracks = shown(".track", each).map(track => [box(track).left - box(track.closest("table")).left, box(track).width]);
    if (tracks.some(track => track.some((size, at) => Math.abs(size - tracks[0][at]) > 1))) faults.push(`tracks do not line up: ${named(each)}`);
  }
  for (const size of shown(".halves td:last-child")) {
    if (box(size).top >= box(size.previousElementSibling).bottom) faults.push(`a count is apart from its score: ${named(size)}`);
  }
  for (const label of shown(".upright thead span")) {
    const text = page.createRange();
    text.selectNodeContents(label);
    const room = box(label.parentElement).bottom - box(text).bottom;
    if (room < 0.6 * parseFloat(view.getComputedStyle(label).fontSize)) faults.push(`a label may run into the first row: ${named(label)}`);
  }
  for (const matrix of shown(".matrix")) {
    const frame = matrix.parentElement;
    frame.scrollTo(1e4, 1e4);
    const row = [...matrix.querySelectorAll("tbody th")].pop(), column = [...matrix.querySelectorAll("thead th")].pop();
    if (box(row).left < box(frame).left - 1 || box(column).top < box(frame).top - 1) faults.push("a scrolled matrix loses its names");
    frame.scrollTo(0, 0);
    for (const label of shown("th span", matrix)) {
      const style = view.getComputedStyle(label), [own, cell] = [box(label), box(label.parentElement)];
      if (style.rotate !== "none" || style.transform !== "none") faults.push(`a label is turned over: ${named(label)}`);
      if (own.width > cell.width + 1 || own.height > cell.height + 1 || label.scrollWidth > own.width + 2) faults.push(`a label is cut: ${named(label)}`);
    }
  }
  return [...new Set(faults)];
}
