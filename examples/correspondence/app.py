"""A site for correspondence play: its own users, their games, and a table on any device."""

import hashlib
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from html import escape
from threading import Thread
from typing import Annotated

import notices
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.security import HTTPBasic, HTTPBasicCredentials
from pydantic import BaseModel, Field
from standardwebhooks import Webhook
from storage import create_tables, transaction

from turnlog.client import Client, InvalidRequest, NotFound, RuleRefused, TurnlogError
from turnlog.v1.log_pb2 import MATCH_STATUS_PAUSED, MATCH_STATUS_RUNNING
from turnlog.v1.match_pb2 import Match

CLOCK = {"per_turn": timedelta(days=3), "vacation": timedelta(days=14)}
PAGES = os.environ.get("TURNLOG_PAGES", "http://127.0.0.1:7461")

referee = Client()


@asynccontextmanager
async def with_notices(app: FastAPI) -> AsyncIterator[None]:
    create_tables()
    notices.begin(referee)
    receiver = os.environ["WEBHOOK_URL"], Webhook(os.environ["WEBHOOK_SECRET"])
    Thread(target=notices.follow, args=[referee], daemon=True).start()
    Thread(target=notices.deliver, args=receiver, daemon=True).start()
    yield


app = FastAPI(lifespan=with_notices)


@app.exception_handler(TurnlogError)
def pass_on(request: Request, error: TurnlogError) -> JSONResponse:
    status = {RuleRefused: 409, InvalidRequest: 400, NotFound: 404}.get(type(error), 503)
    return JSONResponse({"detail": error.message}, status)


def hash_of(password: str, salt: bytes) -> bytes:
    return hashlib.scrypt(password.encode(), salt=salt, n=2**14, r=8, p=1)


def signed_in(given: Annotated[HTTPBasicCredentials, Depends(HTTPBasic())]) -> str:
    with transaction() as database:
        sql = "SELECT salt, password_hash FROM users WHERE name = ?"
        salt, stored = database.execute(sql, [given.username]).fetchone() or (b"", b"")
    if not secrets.compare_digest(hash_of(given.password, salt), stored):
        raise HTTPException(
            401, "The name or the password is wrong.", {"www-authenticate": "Basic"}
        )
    return given.username


User = Annotated[str, Depends(signed_in)]


class SignUp(BaseModel):
    name: str = Field(pattern=r"^[a-z0-9]{1,20}$")
    password: str = Field(min_length=8)


class Challenge(BaseModel):
    game: str
    opponent: str


@app.post("/users")
def sign_up(new: SignUp) -> None:
    row = new.name, (salt := secrets.token_bytes(16)), hash_of(new.password, salt)
    with transaction() as database:
        if not database.execute("INSERT OR IGNORE INTO users VALUES (?, ?, ?)", row).rowcount:
            raise HTTPException(409, "That name is taken.")


@app.post("/games")
def start_game(user: User, wanted: Challenge) -> str:
    with transaction() as database:
        if not database.execute("SELECT 1 FROM users WHERE name = ?", [wanted.opponent]).fetchone():
            raise HTTPException(404, "Nobody has that name.")
    players = [user, wanted.opponent]
    created = referee.create_match(game=wanted.game, player_ids=players, clock=CLOCK, start=True)
    return created.match.match_id


@app.get("/")
def my_games(user: User) -> HTMLResponse:
    statuses = [MATCH_STATUS_RUNNING, MATCH_STATUS_PAUSED]
    page = referee.list_matches(player_id=user, statuses=statuses, order="MATCH_ORDER_DEADLINE")
    items = (
        f'<li><a href="/games/{each.match_id}">{each.game}</a>: {escape(state_of(each, user))}'
        for each in page.matches
    )
    return HTMLResponse(f"<!doctype html><title>Your games</title><ul>{''.join(items)}</ul>")


def state_of(match: Match, user: str) -> str:
    if match.status == MATCH_STATUS_PAUSED:
        return f"paused. {match.note}"
    awaited = {match.seats[each.seat - 1].player_id: each.deadline for each in match.awaited}
    if user in awaited:
        return f"your turn, until {awaited[user].ToDatetime():%d %B, %H:%M} UTC"
    return f"waiting for {' and '.join(awaited)}"


@app.get("/games/{match_id}")
def open_table(user: User, match_id: str) -> RedirectResponse:
    """Each device gets a token of its own. A move counts once, whichever of them sends it."""
    day = timedelta(days=1)
    seat = referee.create_token(role="ROLE_SEAT", match_id=match_id, player_id=user, ttl=day)
    return RedirectResponse(f"{PAGES}/table#token={seat.token}")
