// The links to a table.

import { type Client, type Match, MatchStatus, Role, type Seat, SeatStatus } from "@turnlog/client/browser";
import { useState } from "preact/hooks";
import { CopyButton } from "../shared/dialogs";
import { DAY, inSeconds } from "../shared/time";
import { say } from "../shared/words";

/** As long as an invited player's token, so that a slow game outlasts no link. */
const ttl = inSeconds(366 * DAY);

function TableLink({ label, token, verb = say("Open") }: { label: string; token: string; verb?: string }) {
  const href = new URL(`table#token=${token}`, location.href).href;
  const [isSpelled, setSpelled] = useState(false);
  return (
    <div class="link">
      <bdi>{label}</bdi>
      <a href={href} target="_blank" rel="noreferrer">
        {verb}
      </a>
      <CopyButton text={href} otherwise={() => setSpelled(true)} />
      {isSpelled && (
        <input readOnly value={href} aria-label={say("Link for {label}", { label })} ref={(input) => input?.select()} />
      )}
    </div>
  );
}

/** One for each player, an invitation for each free seat, and one for spectators. */
export function linksTo(client: Client, { matchId, seats, status: stage }: Match, mine: number[] = []) {
  const forSeat = async ({ seat, status, playerId, timedOut }: Seat) => {
    if (status === SeatStatus.PLAYER || timedOut) {
      const { token } = await client.createToken({ matchId, role: Role.SEAT, seat, ttl });
      const label = say("Seat {seat}: {value}", { seat, value: playerId });
      return <TableLink key={token} label={label} token={token} verb={mine.includes(seat) ? say("Play") : undefined} />;
    }
    if (stage !== MatchStatus.LOBBY || status === SeatStatus.BOT) return null;
    const { token } = await client.createInvitation({ matchId, seat });
    return <TableLink key={token} label={say("Seat {seat}: an invitation", { seat })} token={token} />;
  };
  const forSpectators = async () => {
    const { token } = await client.createToken({ matchId, role: Role.SPECTATOR });
    return <TableLink key={token} label={say("Spectators")} token={token} verb={say("Watch")} />;
  };
  return Promise.all([...seats.map(forSeat), forSpectators()]);
}
