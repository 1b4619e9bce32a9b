// Who holds each seat, and its figures after the entry.

import { say } from "../../shared/words";
import { figure, seatName } from "../replay";
import { type At, Badge, Card, scrollable } from "./common";

export function Seats({ replay, seq }: At) {
  const [figures, changes] = [replay.seen("figures", seq), replay.changes(seq)];
  const cell = (seat: number, name: string) => {
    const value = figure(figures.find((each) => each[0] === seat && each[1] === name)?.[2] ?? "");
    const isNew = changes.some((change) => change.seat === seat && change.name === name);
    return <td key={seat}>{isNew ? <mark>{value}</mark> : value}</td>;
  };
  return (
    <Card name="seats" title={say("The seats")} class={replay.seats.length > 4 ? "across" : ""}>
      <div class="wide" {...scrollable("seats")}>
        <table id="seats">
          <thead>
            <tr>
              <td />
              {replay.holders.at(seq).map((holder, index) => (
                <th scope="col">
                  <Badge replay={replay} seat={index + 1} />
                  <span class="unseen">{seatName(index + 1)}</span>
                  <bdi class="holder">{holder.filter(Boolean).join(", ") || say("player")}</bdi>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...new Set(figures.map(([, name]) => name))].map((name) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {replay.seats.map((seat) => cell(seat, name))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
