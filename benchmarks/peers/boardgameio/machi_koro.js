// The base game of Machi Koro for boardgame.io, with turnlog's default options.
const { INVALID_MOVE } = require("boardgame.io/core");

const card = (id, colour, icon, on, cost, amount, perIcon) => ({ id, colour, icon, on, cost, amount, perIcon });
const CARDS = [
  card("wheat_field", "blue", "wheat", [1], 1, 1),
  card("ranch", "blue", "cow", [2], 1, 1),
  card("bakery", "green", "bread", [2, 3], 1, 1),
  card("cafe", "red", "cup", [3], 2, 1),
  card("convenience_store", "green", "bread", [4], 2, 3),
  card("forest", "blue", "gear", [5], 3, 1),
  card("stadium", "purple", "tower", [6], 6, 2),
  card("tv_station", "purple", "tower", [6], 7, 5),
  card("business_center", "purple", "tower", [6], 8, 0),
  card("cheese_factory", "green", "factory", [7], 5, 3, "cow"),
  card("furniture_factory", "green", "factory", [8], 3, 3, "gear"),
  card("mine", "blue", "gear", [9], 6, 5),
  card("family_restaurant", "red", "cup", [9, 10], 3, 2),
  card("apple_orchard", "blue", "wheat", [10], 3, 3),
  card("market", "green", "fruit", [11, 12], 2, 2, "wheat"),
];
const BY_ID = new Map(CARDS.map((kind) => [kind.id, kind]));
const LANDMARKS = new Map([["train_station", 4], ["shopping_mall", 10], ["amusement_park", 16], ["radio_tower", 22]]);

const owned = (town, id) => town.cards[id] ?? 0;
const has = (town, landmark) => town.landmarks.includes(landmark);
const result = (G) => G.dice.reduce((sum, face) => sum + face, 0);

function due(town, kind) {
  const icons = kind.perIcon
    ? CARDS.reduce((sum, other) => sum + (other.icon === kind.perIcon ? owned(town, other.id) : 0), 0)
    : 1;
  const bonus = has(town, "shopping_mall") && (kind.colour === "red" || kind.colour === "green") ? 1 : 0;
  return icons ? owned(town, kind.id) * (kind.amount * icons + bonus) : 0;
}

function pay(payer, payee, amount) {
  const paid = Math.min(amount, payer.coins);
  payer.coins -= paid;
  payee.coins += paid;
}

function afterTvStation(G, roller) {
  G.phase = result(G) === 6 && owned(roller, "business_center") ? "swap" : "buy";
}

function playFinalRoll(G, seat) {
  const roller = G.towns[seat];
  const others = G.towns.slice(1).map((_, n) => G.towns.at(seat - n - 1));
  const activated = CARDS.filter((kind) => kind.on.includes(result(G)));
  G.extraTurn = G.dice[0] === G.dice[1] && has(roller, "amusement_park");
  for (const town of others) {
    for (const kind of activated) if (kind.colour === "red") pay(roller, town, due(town, kind));
  }
  for (const town of [...others, roller]) {
    for (const kind of activated) {
      if (kind.colour === "blue" || (kind.colour === "green" && town === roller)) town.coins += due(town, kind);
    }
  }
  if (result(G) === 6 && owned(roller, "stadium")) for (const town of others) pay(town, roller, 2);
  if (result(G) === 6 && owned(roller, "tv_station")) G.phase = "tv_target";
  else afterTvStation(G, roller);
}

function endTurn({ G, ctx, events }) {
  const next = G.extraTurn ? { next: ctx.currentPlayer } : undefined;
  Object.assign(G, { phase: "roll", dice: [], extraTurn: false });
  events.endTurn(next);
}

// A move that is legal in one phase only. `play` returns false to refuse it.
const move = (phase, play) => (context, ...args) => {
  const seat = Number(context.ctx.currentPlayer);
  const table = { ...context, seat, town: context.G.towns[seat] };
  return context.G.phase === phase && play(table, ...args) !== false ? undefined : INVALID_MOVE;
};

exports.MachiKoro = {
  name: "machi_koro",
  // Undo would copy the state into a stack on every move, and turnlog has none.
  disableUndo: true,
  setup: ({ ctx }) => ({
    towns: ctx.playOrder.map(() => ({ coins: 3, cards: { wheat_field: 1, bakery: 1 }, landmarks: [] })),
    supply: Object.fromEntries(CARDS.map((kind) => [kind.id, kind.colour === "purple" ? 4 : 6])),
    phase: "roll",
    dice: [],
    extraTurn: false,
  }),
  moves: {
    roll: move("roll", ({ G, random, seat, town }, twoDice) => {
      if (twoDice && !has(town, "train_station")) return false;
      G.dice = random.D6(twoDice ? 2 : 1);
      if (has(town, "radio_tower")) G.phase = "reroll";
      else playFinalRoll(G, seat);
    }),
    keep: move("reroll", ({ G, seat }) => playFinalRoll(G, seat)),
    reroll: move("reroll", ({ G, random, seat }) => {
      G.dice = random.D6(G.dice.length);
      playFinalRoll(G, seat);
    }),
    takeFrom: move("tv_target", ({ G, seat, town }, other) => {
      if (other === seat || !G.towns[other]) return false;
      pay(G.towns[other], town, 5);
      afterTvStation(G, town);
    }),
    swap: move("swap", ({ G, seat, town }, give, other, take) => {
      const theirs = other !== seat && G.towns[other];
      if (!theirs || !owned(town, give) || !owned(theirs, take)) return false;
      if ([give, take].some((id) => BY_ID.get(id).colour === "purple")) return false;
      for (const [from, to, id] of [[town, theirs, give], [theirs, town, take]]) {
        from.cards[id] -= 1;
        to.cards[id] = owned(to, id) + 1;
      }
      G.phase = "buy";
    }),
    declineSwap: move("swap", ({ G }) => {
      G.phase = "buy";
    }),
    buy: move("buy", (table, id) => {
      const { G, town } = table;
      const kind = BY_ID.get(id);
      if (!kind || !G.supply[id] || town.coins < kind.cost) return false;
      if (kind.colour === "purple" && owned(town, id)) return false;
      town.coins -= kind.cost;
      town.cards[id] = owned(town, id) + 1;
      G.supply[id] -= 1;
      endTurn(table);
    }),
    build: move("buy", (table, id) => {
      const { town } = table;
      if (!LANDMARKS.has(id) || has(town, id) || town.coins < LANDMARKS.get(id)) return false;
      town.coins -= LANDMARKS.get(id);
      town.landmarks.push(id);
      endTurn(table);
    }),
    buyNothing: move("buy", endTurn),
  },
  endIf: ({ G }) => {
    const winner = G.towns.findIndex((town) => town.landmarks.length === LANDMARKS.size);
    return winner < 0 ? undefined : { winner };
  },
};
