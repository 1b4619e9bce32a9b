// The matches that a search has found so far.

import type { Client, Match } from "@turnlog/client/browser";
import { Model } from "../shared/model";

const SHORT_ID = /^[0-9a-f-]{4,35}$/;
const [MOST_A_PAGE, PAGES_A_SEARCH] = [1000, 10];

/** An id or the start of one, or else filters. */
export type Query = string | Omit<Parameters<Client["listMatches"]>[0], "$typeName">;

export class Listing extends Model {
  matches: Match[] = [];
  nextPageToken = "";
  error: unknown;
  #query: Query = {};
  #loads = 0;

  constructor(readonly client: Client) {
    super();
    this.refresh();
  }

  find(query: Query): Promise<void> {
    this.#query = query;
    return this.refresh();
  }

  refresh(): Promise<void> {
    this.nextPageToken = "";
    this.changed();
    return this.#load([]);
  }

  more(): Promise<void> {
    return this.#load(this.matches);
  }

  /** Only the answer to the latest question counts. */
  async #load(before: Match[]): Promise<void> {
    const turn = ++this.#loads;
    const { matches, nextPageToken, error } = await this.#page(this.#query, this.nextPageToken).then(
      (page) => ({ ...page, error: undefined }),
      (error: unknown) => ({ matches: [], nextPageToken: this.nextPageToken, error }),
    );
    if (turn !== this.#loads) return;
    Object.assign(this, { matches: [...before, ...matches], nextPageToken, error });
    this.changed();
  }

  async #page(query: Query, pageToken: string): Promise<{ matches: Match[]; nextPageToken: string }> {
    if (typeof query !== "string") return this.client.listMatches({ ...query, pageToken });
    if (!SHORT_ID.test(query)) {
      const { match } = await this.client.getMatch({ matchId: query });
      return { matches: match ? [match] : [], nextPageToken: "" };
    }
    // The server finds only whole ids, so the start of one is looked for in the list.
    for (let pages = 1, nextPageToken = pageToken; ; pages++) {
      const page = await this.client.listMatches({ pageSize: MOST_A_PAGE, pageToken: nextPageToken });
      const matches = page.matches.filter(({ matchId }) => matchId.startsWith(query));
      nextPageToken = page.nextPageToken;
      if (matches.length || !nextPageToken || pages === PAGES_A_SEARCH) return { matches, nextPageToken };
    }
  }
}
