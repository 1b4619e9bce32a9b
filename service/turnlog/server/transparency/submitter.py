"""Keeps one witness up with the log."""

import asyncio
import re
import time
from contextlib import suppress
from enum import StrEnum
from http import HTTPStatus

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.audit.transparency.checkpoint import Checkpoint, verifier_key
from turnlog.engine import Invalid
from turnlog.referee.threads import Threads
from turnlog.server.transparency.signer import LogSigner
from turnlog.server.transparency.witness_protocol import NoAnswer, RemoteWitness
from turnlog.store.store import Store

ATTEMPTS = 4
"""Other nodes send checkpoints too, and may get there first."""

logger = structlog.get_logger()


class Refusing(StrEnum):
    INCONSISTENT = "inconsistent"
    """It has cosigned a tree that this log does not extend."""
    UNKNOWN_LOG = "unknown_log"
    """It has not been given this origin, or this signing key."""


class _Refused(Exception):
    def __init__(self, reason: Refusing, checkpoint: Checkpoint) -> None:
        self.reason, self.checkpoint = reason, checkpoint


class Submitter:
    def __init__(
        self, witness: RemoteWitness, store: Store, signer: LogSigner, threads: Threads
    ) -> None:
        self.witness = witness
        self.size = -1
        """Of the last tree that it is known to have cosigned since this node started."""
        self.refusing: Refusing | None = None
        self.is_down = False
        self._store, self._signer, self._threads = store, signer, threads
        self._current_at = time.monotonic()
        self._log = logger.bind(witness=witness.key.name)

    @property
    def lag(self) -> float:
        """Seconds since it was last found to have cosigned the whole tree."""
        return time.monotonic() - self._current_at

    async def run(self, seconds: float) -> None:
        """Nothing that a witness does makes the node unhealthy. Each change is logged once."""
        while True:
            pause = seconds
            try:
                await self._catch_up()
            except _Refused as refusal:
                self._note_refusal(refusal.reason, refusal.checkpoint)
            except NoAnswer as error:
                if not self.is_down:
                    self._log.warning("witness_down", error=str(error))
                self.is_down, pause = True, max(seconds, error.retry_after)
            except PersistenceError:
                pass  # The heartbeat and the follower report the store's troubles.
            except Exception:
                self._log.exception("background_work_failed", work="witness")
            await asyncio.sleep(pause)

    async def _catch_up(self) -> None:
        began, slow = time.monotonic(), self._threads.slow
        checkpoint = await slow(self._signer.checkpoint)
        kept = await slow(self._store.cosignatures.of, self.witness.key)
        is_healthy = self.size >= 0 and not (self.is_down or self.refusing)
        if not (is_healthy and kept and kept.text == checkpoint.text):
            old_size = kept.size if kept and kept.origin == checkpoint.origin else 0
            checkpoint = await self._cosigned(checkpoint, old_size * (old_size <= checkpoint.size))
            await slow(self._store.cosignatures.keep, self.witness.key, checkpoint)
        if not is_healthy:
            self._log.info("witness_cosigning", origin=checkpoint.origin, size=checkpoint.size)
        self.size, self._current_at = checkpoint.size, began
        self.refusing, self.is_down = None, False

    async def _cosigned(self, checkpoint: Checkpoint, old_size: int) -> Checkpoint:
        for _ in range(ATTEMPTS):
            proof = await self._threads.slow(self._signer.consistency, old_size, checkpoint.size)
            status, text, retry_after = await self.witness.add_checkpoint(
                old_size, proof, checkpoint.note
            )
            if status == HTTPStatus.OK:
                return self._with_cosignature(checkpoint, text)
            if status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                raise _Refused(Refusing.UNKNOWN_LOG, checkpoint)
            if status == HTTPStatus.UNPROCESSABLE_ENTITY:
                raise _Refused(Refusing.INCONSISTENT, checkpoint)
            if status != HTTPStatus.CONFLICT:
                raise NoAnswer(f"It answered with the status {status}.", retry_after)
            if not re.fullmatch(r"[0-9]{1,19}\s*", text):  # It has another root for this size.
                raise _Refused(Refusing.INCONSISTENT, checkpoint)
            # The same size again means another root for it. And since all nodes share one tree,
            # a checkpoint that is signed after the answer is as large as any that they sent.
            is_same_size, old_size = int(text) == old_size, int(text)
            checkpoint = await self._threads.slow(self._signer.checkpoint)
            if is_same_size or old_size > checkpoint.size:
                raise _Refused(Refusing.INCONSISTENT, checkpoint)
        raise NoAnswer("It gave another size each time that it was asked.")

    def _with_cosignature(self, checkpoint: Checkpoint, lines: str) -> Checkpoint:
        with suppress(Invalid):
            answered = Checkpoint.parse(checkpoint.note + lines)
            is_same = answered.text == checkpoint.text
            if is_same and (cosignature := self.witness.key.cosignature_on(answered)):
                return checkpoint.with_lines([cosignature.line])
        raise NoAnswer("Its answer holds no cosignature by the key that --witness gives.")

    def _note_refusal(self, reason: Refusing, checkpoint: Checkpoint) -> None:
        if reason is not self.refusing:
            key = verifier_key(checkpoint.origin, self._signer.key.public_key)
            self._log.error(
                "witness_refused", reason=reason.value, origin=checkpoint.origin, log_key=key
            )
        self.refusing, self.is_down = reason, False
