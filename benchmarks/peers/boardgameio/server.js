// node server.js [POSTGRES_URL]. Prints its loopback port once it is listening.
const { PostgresStore } = require("bgio-postgres");
const { Origins, Server } = require("boardgame.io/server");
const { MachiKoro } = require("./machi_koro");

const [url] = process.argv.slice(2);
const db = url ? new PostgresStore(url, { logging: false, pool: { max: 16 } }) : undefined;

Server({ games: [MachiKoro], origins: [Origins.LOCALHOST], db })
  .run({ port: { host: "127.0.0.1", port: 0 } })
  .then(({ appServer }) => console.log(`port ${appServer.address().port}`));
