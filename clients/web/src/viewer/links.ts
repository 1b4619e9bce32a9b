// Links to an entry and a view, such as "#seq=12&view=seat-2". A served page's also names its match.

import { address, fragment } from "../shared/storage";
import { say } from "../shared/words";
import { SPECTATOR, type View } from "./data";
import type { Replay } from "./replay";

const slug = ({ viewer }: View) => (viewer > 0 ? `seat-${viewer}` : viewer ? "referee" : "spectator");

export function linkTo({ view, data }: Replay, seq: number): string {
  const { match, referee } = Object.fromEntries(address());
  return fragment({ match, referee, seq, view: view !== data.views[0] && slug(view) });
}

/** What the address asks for, and in `faults` what it asks for in vain. */
export function linked({ data: { views }, length }: Replay) {
  const [number, name] = [address().get("seq"), address().get("view")];
  const seq = /^\d+$/.test(number ?? "") ? Number(number) : undefined;
  const view = views.find((each) => slug(each) === name);
  const faults = [];
  if (number !== null && !(seq && seq <= length)) {
    faults.push(say("entry “{number}”, but this page has entries 1 to {length}", { number, length }));
  }
  if (name !== null && !view) faults.push(say("the view “{name}”, which this page does not have", { name }));
  // A mistyped view must not open the referee's, with its secrets, if there is another.
  const otherwise = (name !== null && views.find((each) => each.viewer === SPECTATOR)) || views[0];
  return { seq, view: view ?? otherwise, faults };
}
