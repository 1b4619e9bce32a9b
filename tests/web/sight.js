// What is wrong with a table that waits for the player, as a person sees it. Both browsers run it.
() => {
  const faults = [];
  const one = (selector) => [...document.querySelectorAll(selector)].find((node) => node.checkVisibility());
  const requireInSight = (name, node) => {
    const { left, top, width, height } = node.getClientRects()[0];
    const hit = document.elementFromPoint(left + width / 2, top + Math.min(height, 20) / 2);
    if (!node.contains(hit)) faults.push(`${name} is out of sight, or covered`);
  };
  const answer = one("#moves :is(button, summary)");
  requireInSight("the headline", one("#headline"));
  requireInSight("the question", one("#question"));
  requireInSight("the first answer", answer);
  requireInSight("the latest news", one("#journal li:last-child > span:last-child"));
  if (answer.getBoundingClientRect().height < 30) faults.push("the first answer is too small to press");
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  const board = one("#board > svg").getBoundingClientRect();
  const sizes = [...document.querySelectorAll("#board text")].map((text) => {
    const { a, b } = text.getScreenCTM();
    return text.getAttribute("font-size") * Math.hypot(a, b);
  });
  if (innerWidth < 700 && Math.min(...sizes) < 10.9) faults.push(`the board has text of ${Math.min(...sizes)} px`);
  if (innerWidth > 700 && (board.top < 0 || board.bottom > innerHeight)) faults.push("the board is cut off");
  return faults;
}
