// The faults of layout that check_page.py looks for. Each function returns those that it finds.
() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const box = (element) => element.getBoundingClientRect();
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const pairs = (list) => list.flatMap((a, index) => list.slice(0, index).map((b) => [a, b]));
  const isUncovered = (element) => {
    const { left, top, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(left + 3, top + height / 2));
  };

  function* opening() {
    scrollTo(0, 0);
    const [answer] = all("main p"), [picture] = all(".bars, .plot");
    if (!answer?.matches(".answer")) yield "the page does not open with its answer";
    if (innerWidth >= 1280 && !(picture && box(picture).bottom <= innerHeight)) yield "the first screen holds no whole picture";
    if (document.documentElement.scrollWidth > innerWidth) yield "the page is wider than the window";
  }

  function* tables() {
    for (const table of all(".table")) {
      const title = table.querySelector("th").textContent, name = table.querySelector("tbody tr:last-child td");
      if (innerWidth >= 1280 && all("th", table).some((th) => th.textContent == "Note" && box(th).right > box(table).right + 1))
        yield `the table of ${title} hides its notes`;
      name.scrollIntoView({ block: "center" });
      table.scrollTo(table.scrollWidth, table.scrollHeight);
      if (box(name).left < box(table).left - 1) yield `a row of the table of ${title} loses its name`;
      if (all("th", table).some((th) => box(th).top < box(table).top - 1) || table.matches(":not(.wordy)") && box(table).height > innerHeight)
        yield `the table of ${title} loses its header`;
      for (const button of all("button", table).reverse()) {
        button.focus();
        if (!isUncovered(button)) yield `the focus on ${button.textContent} is covered`;
        if (getComputedStyle(button, "::after").content == "none") yield `nothing shows that ${button.textContent} sorts`;
      }
      table.scrollTo(0, 0);
    }
    document.activeElement.blur();
  }

  function* series() {
    const looks = new Map();
    for (const tool of all(".series, .tool > .label")) {
      const marker = tool.querySelector("use"), label = tool.querySelector("text");
      const name = tool.title ?? tool.dataset.name, look = marker.getAttribute("href") + getComputedStyle(marker).getPropertyValue("--colour");
      if (tool.matches(".series") && !label?.checkVisibility()) yield `the line of ${name} has no label`;
      if ((looks.get(name) ?? look) != look) yield `${name} has two looks`;
      looks.set(name, look);
    }
    for (const [[a, one], [b, other]] of pairs([...looks])) if (one == other) yield `${a} and ${b} look alike`;
  }

  function* labels() {
    for (const plot of all(".plot")) {
      for (const [a, b] of pairs(all("text", plot)))
        if (overlap(box(a), box(b))) yield `the labels ${a.textContent} and ${b.textContent} overlap`;
      for (const label of all(".mark text", plot))
        for (const line of all(".mark line:first-of-type", plot))
          if (overlap(box(label), box(line))) yield `the label ${label.textContent} lies across a step`;
    }
  }

  return [...new Set([tables, series, labels, opening].flatMap((check) => [...check()]))];
}
