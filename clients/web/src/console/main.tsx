// Signs in, and shows the parts of the console that the token's role may use.

import { type Game, type GetCallerResponse, Role } from "@turnlog/client/browser";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Connection, isToken, messageOf } from "../shared/connection";
import { Button } from "../shared/dialogs";
import { LanguageSwitch } from "../shared/language";
import { show, useModel } from "../shared/model";
import { address, fragment, linkOf, switchLink, takeLink } from "../shared/storage";
import { locale, say } from "../shared/words";
import { Listing } from "./listing";
import { MatchDialog } from "./match";
import { NewTable } from "./new_table";
import { Search } from "./search";
import { Form, Input, text } from "./widgets";

export interface Session {
  connection: Connection;
  caller: GetCallerResponse;
  games: Game[];
}

const Header = ({ children }: { children?: ComponentChildren }) => (
  <header>
    <h1>turnlog</h1>
    {children}
    <LanguageSwitch />
  </header>
);

function SignIn({ trouble }: { trouble?: string }) {
  return (
    <>
      <Header />
      <main>
        <section id="sign-in" class="card">
          <h2>{say("Sign in")}</h2>
          <p>{say("Run “turnlog console” and open the link that it prints, or paste a token here.")}</p>
          <Form label={say("Sign in")} onSend={async (data) => switchLink("console", { token: text(data, "token") })}>
            <Input label={say("Token")} name="token" type="password" autocomplete="off" required />
          </Form>
          {trouble && (
            <p class="error" role="alert">
              {trouble}
            </p>
          )}
        </section>
      </main>
    </>
  );
}

function signedInAs({ role, namespace }: GetCallerResponse): string {
  const roles: Partial<Record<Role, string>> = {
    [Role.ADMIN]: say("admin"),
    [Role.SERVICE]: say("service"),
    [Role.AUDITOR]: say("auditor"),
    [Role.SUPPORT]: say("support"),
  };
  const who = { role: roles[role] ?? "", namespace };
  return ["*", "default"].includes(namespace)
    ? say("Signed in as {role}", who)
    : say("Signed in as {role} of {namespace}", who);
}

function Console({ session }: { session: Session }) {
  const { connection, caller } = session;
  const listing = useMemo(() => new Listing(connection.client), []);
  useModel(connection);
  const signOut = () => {
    for (const page of ["console", "viewer"] as const) linkOf(page).write(null);
    location.reload();
  };
  return (
    <>
      <Header>
        <p id="role">{signedInAs(caller)}</p>
        <p id="connection" role="status" hidden={!connection.isDown}>
          {say("Reconnecting…")}
        </p>
        <Button onClick={signOut}>{say("Sign out")}</Button>
      </Header>
      <main>
        {caller.rpcs.includes("CreateMatch") && <NewTable session={session} onCreated={() => listing.refresh()} />}
        <Search games={session.games} listing={listing} />
      </main>
      <MatchDialog session={session} onChange={() => listing.refresh()} />
    </>
  );
}

export async function openConsole(): Promise<void> {
  document.title = say("turnlog console");
  const { token } = takeLink("console");
  if (!token) return show(<SignIn />);
  try {
    if (!isToken(token)) throw new Error(say("That is not a token."));
    const connection = new Connection(token);
    const caller = await connection.getCaller();
    const { next, ...fields } = Object.fromEntries(address());
    if (next === "viewer") return location.replace(`viewer${fragment({ ...fields, token })}`);
    if (!caller.rpcs.includes("ListMatches")) {
      throw new Error(say("That token is for a table. The console needs an admin, service, auditor or support token."));
    }
    const { games } = await connection.client.listGames({ pageSize: 1000, locale });
    show(<Console session={{ connection, caller, games }} />);
  } catch (error) {
    show(<SignIn trouble={messageOf(error)} />);
  }
}
