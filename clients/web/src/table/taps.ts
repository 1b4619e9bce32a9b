const DOUBLE_TAP_MILLIS = 350;

/** The second tap of a double tap would land on whatever button the first one brought up. */
export function ignoreDoubleTaps(): void {
  let lastTap = -Infinity;
  const onClick = (event: MouseEvent) => {
    if (!(event.target as Element).closest("#turn button, #leaving button, #place button, dialog button, .spot"))
      return;
    const isSecondTap =
      (event as PointerEvent).pointerType === "touch" && event.timeStamp - lastTap < DOUBLE_TAP_MILLIS;
    if (event.detail > 1 || isSecondTap) {
      event.stopPropagation();
      event.preventDefault();
    }
    lastTap = event.timeStamp;
  };
  addEventListener("click", onClick, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
}
