// The faults that a reader would meet on paper, in words.
view => {
  const page = view.document, faults = [], range = page.createRange();
  const texts = page.createTreeWalker(page.querySelector(".voxeval"), view.NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode, parent = text.parentElement;
    if (!parent.closest("table, .panel") || !parent.getClientRects().length || !text.data.trim()) continue;
    if (parseFloat(view.getComputedStyle(parent).fontSize) < 10) faults.push(`type under 7.5 pt: ${text.data.slice(0, 20)}`);
    // A line may end at a hyphen, or between Chinese characters. A word that no column could hold has to break.
    if (text.data.includes("/") && text.length > 40) continue;  // nor can a long path stay whole
    for (const word of text.data.matchAll(/[\w.,=()/]+/g)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (word[0].length <= 25 && range.getClientRects().length > 1) faults.push(`a word is broken: ${word[0]}`);
    }
  }
  if ([...page.querySelectorAll(".panel")].some(each => each.offsetHeight > 50 && each.firstElementChild.textContent.length < 20)) {
    faults.push("a class's counts take more than a row");
  }
  return [...new Set(faults)].slice(0, 5);
}
