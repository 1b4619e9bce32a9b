# `make protos` writes this from protos/. Do not edit it.
"""A method for each RPC, which takes the fields of its request as keywords."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from turnlog.v1 import admin_service_pb2
from turnlog.v1 import audit_service_pb2
from turnlog.v1 import catalog_service_pb2
from turnlog.v1 import display_pb2
from turnlog.v1 import envelope_pb2
from turnlog.v1 import errors_pb2
from turnlog.v1 import log_pb2
from turnlog.v1 import match_pb2
from turnlog.v1 import match_service_pb2
from turnlog.v1 import verdict_pb2


class BlockingCalls:
    _call: Callable[..., Any]

    def create_token(
        self,
        *,
        role: admin_service_pb2.Role.ValueType | str | None = None,
        subject: str | None = None,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        ttl: Duration | timedelta | None = None,
        delay: Duration | timedelta | None = None,
        namespace: str | None = None,
        timeout: float | None = None,
    ) -> admin_service_pb2.CreateTokenResponse:
        """Issues a token, to send as `authorization: Bearer TOKEN`. Administrators may
        issue any. Services may issue those of seats and spectators. A token that is
        bound to a namespace issues only tokens of that namespace.

        role: Required. What it may do.
        subject: Names the caller in logs, and scopes its request ids and limits. Keep it when
            you renew a token, so that a retry across the renewal stays safe. Required for a
            service. For other staff, empty means the token's own id. Not for seats and
            spectators. A match's record shows it beside a ruling, a pause, a removal or an
            admin's move.
        match_id: Required for a seat or a spectator. The match.
        seat: Required for a seat. A seat that a player holds.
        player_id: Names the seat by its player, in place of `seat`.
        ttl: How long the token lasts, from 1 second to 366 days. Unset means 30 days.
        delay: For a spectator: every read shows only entries that are at least this old.
        namespace: Binds the token, and all that it issues or creates, to this namespace: 1 to
            63 lower-case letters, digits, "_", "." or "-". Empty means the caller's own, or
            "default" for a caller of every namespace, whose administrators' tokens are for
            every namespace too. "*" is every namespace, but not for a service. Not for seats
            and spectators, who are in their match's. See docs/operating/namespaces.md.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.CreateTokenRequest, locals())

    def get_caller(
        self,
        *,
        timeout: float | None = None,
    ) -> admin_service_pb2.GetCallerResponse:
        """Says what the caller's own token is for. For any token.

        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.GetCallerRequest, locals())

    def revoke_token(
        self,
        *,
        token_id: str | None = None,
        timeout: float | None = None,
    ) -> admin_service_pb2.RevokeTokenResponse:
        """Ends a token before it expires: at once on this node, and within two
        seconds on the others. For administrators, and for a service that issued the
        token under the same subject.

        token_id: Required. The token's id.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.RevokeTokenRequest, locals())

    def rotate_token_key(
        self,
        *,
        overlap: Duration | timedelta | None = None,
        timeout: float | None = None,
    ) -> admin_service_pb2.RotateTokenKeyResponse:
        """Makes every node sign tokens with a new key. It returns once they do, which
        takes three seconds on PostgreSQL. For administrators of every namespace.

        overlap: Required. How long the tokens of earlier keys go on working, up to 366 days.
            After a leak, give 0: during an overlap, a leaked administrator's token can issue
            itself a new one. It never lengthens an earlier overlap.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.RotateTokenKeyRequest, locals())

    def forget_player(
        self,
        *,
        player_id: str | None = None,
        namespace: str | None = None,
        subject: str | None = None,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> admin_service_pb2.ForgetPlayerResponse:
        """Erases a player's id. The matches that named the player also lose their notes,
        the request ids of their refusals, and the labels that may be about the player.
        A label stays if it is in `lasting_labels`, or if it does not hold the id and is
        also on a match of the namespace without this player. Tokens' subjects stay, such
        as who ruled. The matches still verify. For administrators and services.

        player_id: The player's whole id. Set this or `subject`. An administrator's request is
            refused if the id names no player but is a token's subject.
        namespace: The namespace whose player it is, or "*" for all of them. Empty means the
            caller's own. For a caller of every namespace it means "default", and is refused,
            with nothing erased, if the id is in any other.
        subject: A token's subject, to erase from every record in place of a player. Nothing
            else is erased with it. For administrators.
        match_id: Erase from this match alone. Required for a guest whose id is only "guest:"
            and a name, if several matches have one: they may be different people.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.ForgetPlayerRequest, locals())

    def list_namespaces(
        self,
        *,
        page_size: int | None = None,
        page_token: str | None = None,
        namespace: str | None = None,
        timeout: float | None = None,
    ) -> admin_service_pb2.ListNamespacesResponse:
        """Lists the namespaces that the token may see, by name. For administrators.

        page_size: The most to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. Empty for the first page.
        namespace: Only this one. Empty means all that the token may see.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.ListNamespacesRequest, locals())

    def update_namespace(
        self,
        *,
        namespace: str | None = None,
        retention: Duration | timedelta | None = None,
        disabled: bool | None = None,
        confirm: str | None = None,
        timeout: float | None = None,
    ) -> admin_service_pb2.UpdateNamespaceResponse:
        """Sets a namespace's retention, or disables or enables it. For administrators. One
        who is bound to the namespace may set only the retention.

        namespace: Required. Its name.
        retention: How long after its last entry a match that is over is deleted, from 1 second
            to 100 years. 0 keeps matches for good, as a new namespace does.
        disabled: True pauses its running matches and refuses its tokens, on other nodes within
            two seconds. False takes the tokens again, and resumes the matches that this paused.
            If the call fails, send it again.
        confirm: The name again. Required for a retention that deletes matches sooner than
            before.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.UpdateNamespaceRequest, locals())

    def delete_namespace(
        self,
        *,
        namespace: str | None = None,
        confirm: str | None = None,
        timeout: float | None = None,
    ) -> admin_service_pb2.DeleteNamespaceResponse:
        """Ends a namespace's tokens, and starts to delete all its matches for good. That goes
        on across restarts, and ListNamespaces shows how far it has got. The name can never
        be used again. For administrators of every namespace.

        namespace: Required. Its name. "default" cannot be deleted.
        confirm: Required. The name again.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.DeleteNamespaceRequest, locals())

    def list_entries(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        referee: bool | None = None,
        after_seq: int | None = None,
        page_size: int | None = None,
        page_token: str | None = None,
        timeout: float | None = None,
    ) -> audit_service_pb2.ListEntriesResponse:
        """Lists a match's entries in order. For any token of that match.

        match_id: Required. The match.
        seat: The seat to look for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        referee: Hide nothing. Until the match is over, only for auditors and administrators.
        after_seq: Start after this entry. 0 starts with the first.
        page_size: The most entries to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. It takes the place of `after_seq`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.ListEntriesRequest, locals())

    def export_record(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        referee: bool | None = None,
        anonymous: bool | None = None,
        with_labels: bool | None = None,
        timeout: float | None = None,
    ) -> bytes:
        """Streams a match's record: a JSON Lines file that stands alone. Until the
        match is over it holds only what the viewer may see, and never the seed.

        match_id: Required. The match. One that is over always exports whole.
        seat: The seat to export for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        referee: Include the bodies of an unfinished match. For auditors and administrators.
        anonymous: Leave out the player ids, notes and tokens' subjects. The record still
            verifies. A spectator's token never gets the notes or the subjects.
        with_labels: Include the match's labels, which are not meant for its players. For
            services and auditors.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.ExportRecordRequest, locals())

    def verify_match(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> audit_service_pb2.VerifyMatchResponse:
        """Checks all of the record that the caller could export. This is a convenience: to
        avoid trusting the server, export the record and check it yourself.

        match_id: Required. The match.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.VerifyMatchRequest, locals())

    def get_receipt(
        self,
        *,
        match_id: str | None = None,
        seq: int | None = None,
        timeout: float | None = None,
    ) -> audit_service_pb2.GetReceiptResponse:
        """Signs a receipt for one entry.

        match_id: Required. The match.
        seq: The entry. Unset means the latest.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetReceiptRequest, locals())

    def get_public_keys(
        self,
        *,
        timeout: float | None = None,
    ) -> audit_service_pb2.GetPublicKeysResponse:
        """Lists every key that this log has signed with. For any token.

        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetPublicKeysRequest, locals())

    def get_checkpoint(
        self,
        *,
        timeout: float | None = None,
    ) -> audit_service_pb2.GetCheckpointResponse:
        """Signs the size and root of the tree over all entries of all matches. It
        covers every entry that was acknowledged before the call. Not for tokens
        with a delay.

        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetCheckpointRequest, locals())

    def get_inclusion_proof(
        self,
        *,
        match_id: str | None = None,
        seq: int | None = None,
        size: int | None = None,
        timeout: float | None = None,
    ) -> audit_service_pb2.GetInclusionProofResponse:
        """Proves that an entry is in the tree. Not for tokens with a delay.

        match_id: Required. The match.
        seq: The entry. Unset means the latest.
        size: The size of a checkpoint that you hold. 0 asks for a new checkpoint.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetInclusionProofRequest, locals())

    def get_consistency_proof(
        self,
        *,
        old_size: int | None = None,
        size: int | None = None,
        timeout: float | None = None,
    ) -> audit_service_pb2.GetConsistencyProofResponse:
        """Proves that the tree at one size extends the tree at a smaller one. Not for
        tokens with a delay.

        old_size: The size of the earlier checkpoint.
        size: The size of the later one. 0 asks for a new checkpoint.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetConsistencyProofRequest, locals())

    def read_log(
        self,
        *,
        cursor: str | None = None,
        follow: bool | None = None,
        results_only: bool | None = None,
        with_bytes: bool | None = None,
        namespace: str | None = None,
        game: str | None = None,
        labels: Mapping[str, str] | None = None,
        with_labels: bool | None = None,
        with_events: bool | None = None,
        with_seats: bool | None = None,
        from_now: bool | None = None,
        start_time: Timestamp | datetime | None = None,
        notices_only: bool | None = None,
    ) -> Iterator[audit_service_pb2.ReadLogResponse]:
        """Streams the headers of all the matches in the token's namespace, in the log's
        order and with no gap. Of a deleted match only its `deleted` entry is left. Store each response's cursor with your own changes,
        and resume from it. For services and auditors.

        cursor: Start after the entry that this cursor names. Empty starts with the first,
            unless `from_now` or `start_time` is set.
        follow: Keep the stream open for new entries. Otherwise it ends once it has caught up.
        results_only: Send only the entries that give a result: endings, aborts and rulings.
        with_bytes: Also send each header's exact bytes. An entry that has been deleted then
            comes too, with no bytes: only its hash, and a header that names its match and
            `seq`.
        namespace: Only this namespace. Empty means all that the token may see.
        game: Only matches of this game. Empty means any.
        labels: Only matches that have all of these labels. ForgetPlayer erases the labels that
            may be about the player.
        with_labels: Also send each match's labels.
        with_events: Also send each entry's events, as a spectator saw them at the time.
        with_seats: Also send the final seats with each result.
        from_now: Without a `cursor`: skip all that the log already holds.
        start_time: Only entries at or after this time. Without a `cursor`, the feed starts
            there.
        notices_only: Send only the entries that a player should be told of, with their
            `notices`.
        """
        return self._call(audit_service_pb2.ReadLogRequest, locals())

    def list_refusals(
        self,
        *,
        match_id: str | None = None,
        page_size: int | None = None,
        page_token: str | None = None,
        timeout: float | None = None,
    ) -> audit_service_pb2.ListRefusalsResponse:
        """Lists the commands that a match refused, until 90 days after it ends: the latest 100
        of each seat, oldest first. They are outside the chain, so they rest on the
        operator's word. For auditors.

        match_id: Required. The match.
        page_size: The most refusals to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. Empty for the first page.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.ListRefusalsRequest, locals())

    def record_ruling(
        self,
        *,
        match_id: str | None = None,
        reason: str | None = None,
        request_id: str | None = None,
        void_match: bool | None = None,
        ranks: Iterable[int] | None = None,
        timeout: float | None = None,
    ) -> audit_service_pb2.RecordRulingResponse:
        """Voids a match that is over, or awards its result, as a new entry. For
        auditors.

        match_id: Required. A match that is over. Call a running one off first.
        reason: Required. Why, in up to 2,000 characters. The players can read it.
        request_id: Makes retries safe: up to 128 characters, such as a UUID.
        void_match: Void the match. Set this or `ranks`.
        ranks: The rank to award each seat, in seat order. Rank 1 wins. Tied seats share the
            better rank, as in 1, 1, 3.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.RecordRulingRequest, locals())

    def list_games(
        self,
        *,
        page_size: int | None = None,
        page_token: str | None = None,
        locale: str | None = None,
        timeout: float | None = None,
    ) -> catalog_service_pb2.ListGamesResponse:
        """Lists the installed games, by id, without their rules and boards.

        page_size: The most games to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. Empty for the first page.
        locale: The language of each `name` and `summary`, as in `Display.locale`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(catalog_service_pb2.ListGamesRequest, locals())

    def get_game(
        self,
        *,
        game: str | None = None,
        locale: str | None = None,
        timeout: float | None = None,
    ) -> catalog_service_pb2.GetGameResponse:
        """Gives one game, with its numbered rules, options and board.

        game: Required. The game's id, such as "machi_koro".
        locale: The language of `name`, `summary`, `how_to_play` and `options_form`, as in
            `Display.locale`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(catalog_service_pb2.GetGameRequest, locals())

    def create_match(
        self,
        *,
        game: str | None = None,
        player_ids: Iterable[str] | None = None,
        start: bool | None = None,
        request_id: str | None = None,
        seats: int | None = None,
        options: Message | Mapping[str, Any] | None = None,
        bots: Mapping[int, log_pb2.Bot.ValueType | str] | None = None,
        clock: log_pb2.Clock | Mapping[str, Any] | None = None,
        substitute: log_pb2.Bot.ValueType | str | None = None,
        labels: Mapping[str, str] | None = None,
        position: Message | Mapping[str, Any] | None = None,
        scripted: bool | None = None,
        script: Iterable[int] | None = None,
        lobby_timeout: Duration | timedelta | None = None,
        idle_timeout: Duration | timedelta | None = None,
        rules_version: int | None = None,
        engine_version: int | None = None,
        host_seat: int | None = None,
        allowed_proposals: Iterable[log_pb2.ProposalKind.ValueType | str] | None = None,
        proposal_limit: int | None = None,
        dice_from_services_only: bool | None = None,
        lasting_labels: Iterable[str] | None = None,
        dice_from_seats: bool | None = None,
        signed_play: bool | None = None,
        start_timeout: Duration | timedelta | None = None,
        rematch_offers: bool | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.CreateMatchResponse:
        """Creates a match, and may seat its players and start it too. All of that
        happens or none. For services.

        game: Required. The game's id, such as "machi_koro".
        player_ids: The players to seat now, in seat order, each up to 128 characters. An empty
            id skips a seat. These players add nothing to the dice: see JoinMatch.
        start: Start at once. Every seat must then be filled.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. The match's id
            derives from it and from the token's subject.
        seats: The number of seats. 0 means as many as `player_ids` and `bots` need, and at
            least the game's minimum.
        options: The game's options. Unset means its defaults.
        bots: The bots to seat now, by seat number.
        clock: The time control. Unset means no deadlines.
        substitute: The bot that takes over from a player who leaves or keeps timing out. Unset
            means that such a seat forfeits.
        labels: Up to 16 labels for ListMatches. A key is 1 to 63 letters, digits, "_", "." or
            "-". A value has up to 256 characters.
        position: Start from this position, not from the game's setup. It must keep the game's
            invariants, and the record says that it was given.
        scripted: Let services give the dice, here and with each Submit: for tests, tutorials
            and real tables. The record says so. Setting `script` implies it.
        script: The faces of the first dice rolled, up to 10,000. Later dice, and all shuffles,
            come from the seed.
        lobby_timeout: How long the match may stay unstarted. Unset means 7 days.
        idle_timeout: How long a seat may leave a decision open in a match without a clock,
            before it forfeits (GEN-40). It is also how long bots wait for a lone player who ran
            out of time (GEN-41). Unset means 30 days.
        rules_version: The version of the game's rules to play by. 0 means the latest, which
            GetGame gives. An earlier one has the faults that later ones correct.
        engine_version: The version of the general rules to play by, from 1 to 3. 0 means the
            latest.
        host_seat: The seat whose token may call StartMatch. 0 means none.
        allowed_proposals: What the seats may agree on with Propose. Empty means nothing.
        proposal_limit: How many proposals each seat may make, up to 1,000. 0 means 10.
        dice_from_services_only: The default for a scripted match. It cannot be set with
            `dice_from_seats`.
        lasting_labels: The keys of those `labels` that name nobody, such as a tournament's.
            ForgetPlayer may erase a match's other labels, but nothing ever erases these.
        dice_from_seats: Let a seat's own token give the dice that it rolls, as at a real table.
            It implies `scripted`.
        signed_play: Start only once every player has enrolled a key, in this match and in its
            rematches and forks (GEN-43). The table page signs only in such a match.
        start_timeout: Where seats have keys: how long the start waits for each of their devices
            (GEN-44). Unset means two minutes. Players who are seldom online need longer.
        rematch_offers: Let the players agree on a rematch by themselves, with OfferRematch.
            They then get tokens for it as invited players do, however short their own tokens'
            lives.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.CreateMatchRequest, locals())

    def join_match(
        self,
        *,
        match_id: str | None = None,
        player_id: str | None = None,
        seat: int | None = None,
        entropy: bytes | None = None,
        request_id: str | None = None,
        enrolment: log_pb2.Enrolment | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.JoinMatchResponse:
        """Seats a player before the start. When callers race, each seat goes to one
        of them, and the rest are refused with GEN-8. For services and invitations.

        match_id: Required. The match.
        player_id: Your id for the player, up to 128 characters. A service must give it. With an
            invitation that names no player it is a name, and the id becomes
            "guest:NAME#1a2b3c4d", with the start of the invitation's id. A name that is blank,
            or reads as another at that table, is refused.
        seat: The seat to take. 0 means the one reserved for this player, or else the first that
            is open.
        entropy: Up to 64 random bytes from the player's own device, which go into every die.
            Read `terms.seed_commitment` first, and keep the signed receipt.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        enrolment: The key and the hash chain that the player's device made for this match.
            Unset means that the seat does not sign. See docs/guides/signed-play.md.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.JoinMatchRequest, locals())

    def create_invitation(
        self,
        *,
        match_id: str | None = None,
        player_id: str | None = None,
        seat: int | None = None,
        ttl: Duration | timedelta | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.CreateInvitationResponse:
        """Gives a token with which whoever holds it can look at a lobby and join it,
        once (GEN-24). For services.

        match_id: Required. A match that has not started.
        player_id: The player that its holder joins as, in the seat reserved for that player if
            there is one. The holder can read the id. Empty invites a guest.
        seat: The seat that it is for. If that is reserved, the holder joins as the player that
            it is reserved for. 0 leaves the choice to JoinMatch.
        ttl: How long it lasts, from 1 second to 366 days. Unset means 7 days.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.CreateInvitationRequest, locals())

    def reclaim_seat(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.ReclaimSeatResponse:
        """Gives a seat back to its player, in place of the bot that took over
        (GEN-26). For services, and for the token of a player who ran out of time.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ReclaimSeatRequest, locals())

    def propose(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        kind: log_pb2.ProposalKind.ValueType | str | None = None,
        to_seq: int | None = None,
        request_id: str | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.ProposeResponse:
        """Proposes a tie, calling the match off, or a take-back (GEN-27). For services
        and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        kind: Required. One of the view's `legal_proposals`.
        to_seq: For a take-back: one of the view's `take_back_seqs`. 0 means just before this
            seat's latest command.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ProposeRequest, locals())

    def answer_proposal(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        proposal_id: int | None = None,
        accept: bool | None = None,
        request_id: str | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.AnswerProposalResponse:
        """Accepts, declines or withdraws the open proposal. The last acceptance
        carries it out. For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        proposal_id: Required. The proposal, so that a late answer is not taken for another's.
        accept: True to agree. False declines it, or withdraws the seat's own.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.AnswerProposalRequest, locals())

    def set_vacation(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        away: bool | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.SetVacationResponse:
        """Stops a seat's own clock until its player moves, comes back or has used up
        `Clock.vacation` (GEN-46). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        away: True to go away, and false to come back early. A move also ends the absence.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.SetVacationRequest, locals())

    def give_time(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        time: Duration | timedelta | None = None,
        note: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.GiveTimeResponse:
        """Adds time to a seat's bank, and so to its open deadline (GEN-47). For services
        and support.

        match_id: Required. The match.
        seat: The seat, from 1.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        time: Required. How much, up to 366 days.
        note: Why, in up to 2,000 characters. The players can read it.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.GiveTimeRequest, locals())

    def set_forced_moves(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        enabled: bool | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.SetForcedMovesResponse:
        """Has the referee send a seat's answer whenever it has exactly one, such as a
        roll (GEN-48). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        enabled: True to have them made. A seat with a key must sign every move, so it cannot.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.SetForcedMovesRequest, locals())

    def rematch(
        self,
        *,
        match_id: str | None = None,
        reserve_only: bool | None = None,
        labels: Mapping[str, str] | None = None,
        lasting_labels: Iterable[str] | None = None,
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.RematchResponse:
        """Creates the next match for the players of one that is over, with the same
        terms, today's rules and the seats turned. A match has one rematch (GEN-30).
        For services.

        match_id: Required. A match that was started, and is over.
        reserve_only: Only reserve the players' seats, so that each can choose to join, and add
            to the dice. Unset seats them all and starts, unless any seat had a key: its player
            must then join, to enrol a new one.
        labels: The new match's labels. Empty keeps those of the old one.
        lasting_labels: The keys of those `labels` that outlast ForgetPlayer. Labels that are
            kept from the old match stay as they were.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.RematchRequest, locals())

    def offer_rematch(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.OfferRematchResponse:
        """Offers the rematch of a match with `rematch_offers`, or takes up that offer. The
        first call creates it, as a lobby with every player's seat reserved. Each call
        gives the caller its way in. It starts when the last player has joined (GEN-30).
        For a seat's token.

        match_id: Required. The match that is over.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.OfferRematchRequest, locals())

    def decline_rematch(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.DeclineRematchResponse:
        """Gives up the caller's seat in the lobby of an offered rematch. Asking again
        changes nothing. For a seat's token.

        match_id: Required. The match that is over.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.DeclineRematchRequest, locals())

    def leave_match(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        only_in_lobby: bool | None = None,
        during_play: bool | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.LeaveMatchResponse:
        """Takes a player out of a lobby, which opens the seat and ends its tokens. With
        `during_play` it also works after the start: the match's substitute bot takes
        over, or else the seat resigns. For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        only_in_lobby: The default. It cannot be set with `during_play`.
        during_play: Leave even if the match has started, which can lose it. Without this, a
            start that comes first makes the call fail with GEN-10.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.LeaveMatchRequest, locals())

    def update_seat(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        reserve_for: str | None = None,
        bot: log_pb2.Bot.ValueType | str | None = None,
        remove: bool | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.UpdateSeatResponse:
        """Reserves a seat, empties it or gives it to a bot. For services.

        match_id: Required. The match.
        seat: Required. The seat, from 1.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        reserve_for: Keep the seat for the player with this id. Only before the start.
        bot: Give the seat to this bot. Before the start, a seat that a player has taken is
            refused with GEN-8. After it, the bot takes the player's place.
        remove: Before the start: remove the seat's player, bot or reservation. After it: remove
            its player, as LeaveMatch does. Must be true.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.UpdateSeatRequest, locals())

    def start_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        drop_open_seats: bool | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.StartMatchResponse:
        """Starts a match, and fixes its dice. If a seat has a key, it only makes the
        seats final, and the last RevealLink starts the match. For services, the host's
        token, and any player's once the host is gone (GEN-25).

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        drop_open_seats: Start with those who came: drop the seats that are open or only
            reserved, and number the rest from 1 in the same order (GEN-25). Tokens follow their
            players. Unset needs every seat to be taken. It also removes the players whose seats
            have `missed_start`.
        signed: Required of a host with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.StartMatchRequest, locals())

    def enrol_key(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        enrolment: log_pb2.Enrolment | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.EnrolKeyResponse:
        """Enrols a key and a hash chain for a player who was seated without them,
        before the start (GEN-31). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        enrolment: Required. The key and the hash chain.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.EnrolKeyRequest, locals())

    def reveal_link(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        link: bytes | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.RevealLinkResponse:
        """Reveals a seat's first link, once the seats are final. The last one starts
        the match (GEN-34). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        link: Required. The link, 32 bytes.
        signed: Required. It names the `seats_closed` entry, and so the whole roster.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.RevealLinkRequest, locals())

    def replace_key(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        public_key: bytes | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.ReplaceKeyResponse:
        """Gives a seat a new key after the start, for a player who has lost a device.
        The seat plays on without links, and every verdict says so (GEN-37). For
        services.

        match_id: Required. The match.
        seat: Required. The seat, from 1.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        public_key: Required. The Ed25519 public key that the player's new device made.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ReplaceKeyRequest, locals())

    def pause_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        note: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.PauseMatchResponse:
        """Stops play and the clocks of a running match. For services and support. A
        pause by support or an administrator is ended only by one of them, and they
        may take over a service's pause.

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        note: Why, in up to 2,000 characters. The players can read it.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.PauseMatchRequest, locals())

    def resume_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.ResumeMatchResponse:
        """Lets a paused match go on, with each clock where it stood. For services and
        support.

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ResumeMatchRequest, locals())

    def abort_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        note: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.AbortMatchResponse:
        """Calls off a match that is not over, and reveals its seed. For services and
        support.

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        note: Why, in up to 2,000 characters. The players can read it.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.AbortMatchRequest, locals())

    def fork_match(
        self,
        *,
        match_id: str | None = None,
        seq: int | None = None,
        player_ids: Iterable[str] | None = None,
        bots: Mapping[int, log_pb2.Bot.ValueType | str] | None = None,
        start: bool | None = None,
        clock: log_pb2.Clock | Mapping[str, Any] | None = None,
        labels: Mapping[str, str] | None = None,
        lasting_labels: Iterable[str] | None = None,
        request_id: str | None = None,
        shuffle_unseen: bool | None = None,
        substitute: log_pb2.Bot.ValueType | str | None = None,
        host_seat: int | None = None,
        allowed_proposals: Iterable[log_pb2.ProposalKind.ValueType | str] | None = None,
        proposal_limit: int | None = None,
        keep_order: bool | None = None,
        after_restore: bool | None = None,
        same_players: bool | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.ForkMatchResponse:
        """Creates a new match from a position of one that is over, with the same
        options and version of the game's rules, fresh dice, its unseen cards
        shuffled, and its origin on record. For services and auditors.

        match_id: Required. A match that is over.
        seq: Required, unless `after_restore` is set. The entry to go on from. Play must have
            been under way after it.
        player_ids: The players to seat now, as in CreateMatch. None are carried over.
        bots: The bots to seat now, by seat number.
        start: Start at once. Every seat must then be filled.
        clock: The new match's time control. Unset means no deadlines.
        labels: The new match's labels.
        lasting_labels: The keys of those `labels` that outlast ForgetPlayer.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        shuffle_unseen: The default. It cannot be set with `keep_order`.
        substitute: The bot that takes over from a player who leaves or keeps timing out.
        host_seat: The seat whose token may call StartMatch. 0 means none.
        allowed_proposals: What the seats may agree on with Propose. Empty means nothing.
        proposal_limit: How many proposals each seat may make, up to 1,000. 0 means 10.
        keep_order: Keep the order of the cards that nobody had seen, which every token of the
            old match can read in its record. Otherwise the start shuffles them. A game with
            secrets that cannot shuffle them is forked only with this.
        after_restore: For a match that a restore paused: call it off, and play on from where it
            stood with the same players, bots, labels and terms. Set nothing else but
            `match_id`, `request_id` and `keep_order`. A fork with a clock begins paused, until
            ResumeMatch. If a seat had a key, or its player was erased, the fork is a lobby with
            its seats reserved. Asking again gives the same fork. For support and
            administrators.
        same_players: Play on from `seq` with the same players, bots, labels and terms. Set
            nothing else but `match_id`, `request_id` and `keep_order`. The fork begins as one
            with `after_restore` does. For services and support.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ForkMatchRequest, locals())

    def get_match(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.GetMatchResponse:
        """Gives a match's seats, status and terms. For any token of that match.

        match_id: Required. The match.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.GetMatchRequest, locals())

    def list_matches(
        self,
        *,
        page_size: int | None = None,
        page_token: str | None = None,
        game: str | None = None,
        status: log_pb2.MatchStatus.ValueType | str | None = None,
        player_id: str | None = None,
        waiting_for_player: bool | None = None,
        labels: Mapping[str, str] | None = None,
        open_seats: bool | None = None,
        created_after: Timestamp | datetime | None = None,
        created_before: Timestamp | datetime | None = None,
        updated_after: Timestamp | datetime | None = None,
        include_offers: bool | None = None,
        updated_before: Timestamp | datetime | None = None,
        namespace: str | None = None,
        statuses: Iterable[log_pb2.MatchStatus.ValueType | str] | None = None,
        order: match_service_pb2.MatchOrder.ValueType | str | None = None,
        with_terms: bool | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.ListMatchesResponse:
        """Lists matches, newest first. It reflects every change that was acknowledged
        before the call. For services and auditors.

        page_size: The most matches to return. 0 means 50, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before, with the same filters. Paging is
            stable: new matches never shift or repeat the ones still to come.
        game: Only this game.
        status: Only this status.
        player_id: Only matches in which this player has a seat or an invitation, or played.
        waiting_for_player: Only matches that are waiting for `player_id` to decide something.
        labels: Only matches with all of these labels.
        open_seats: Only lobbies with a seat that anyone may take.
        created_after: Only matches created at or after this time.
        created_before: Only matches created before this time.
        updated_after: Only matches with an entry at or after this time.
        include_offers: With `waiting_for_player`: also matches in which an offer, such as a
            trade, or a proposal awaits that player's answer.
        updated_before: Only matches whose latest entry is before this time. With `status`, it
            finds matches that are stuck.
        namespace: Only this namespace. Empty means all that the token may see.
        statuses: Only these statuses, in place of `status`. With `waiting_for_player`, naming
            PAUSED keeps all the player's paused matches in the list.
        order: Any order but the default needs a `player_id`. A match that changes between two
            pages may then be missed or repeated.
        with_terms: Also give each match's `terms`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ListMatchesRequest, locals())

    def get_view(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        seq: int | None = None,
        referee: bool | None = None,
        with_text: bool | None = None,
        display: display_pb2.Display | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.GetViewResponse:
        """Gives the table as a seat or a spectator may see it, now or at a `seq`.

        match_id: Required. The match.
        seat: The seat to look for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        player_id: Names the seat by its player, in place of `seat`.
        seq: The entry after which to look. Unset means the latest.
        referee: Hide nothing. Until the match is over, only for auditors and administrators.
        with_text: Also fill in the view's `table` and `legal_labels`.
        display: What to add to the view: the board, forms, and names for the seats.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.GetViewRequest, locals())

    def submit(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        command: Message | Mapping[str, Any] | None = None,
        request_id: str | None = None,
        decision_id: int | None = None,
        expected_seq: int | None = None,
        return_view: bool | None = None,
        sign_receipt: bool | None = None,
        dice: Iterable[int] | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        link: bytes | None = None,
        timeout: float | None = None,
    ) -> match_service_pb2.SubmitResponse:
        """Plays one command for a seat, which adds one entry to the match. For
        services and that seat's token. An illegal command fails with RULE_REFUSED,
        and one sent from an outdated `expected_seq` with STALE_SEQ. Neither leaves
        a trace in the chain.

        match_id: Required. The match.
        seat: Whose command it is, counting from 1. Optional with a seat's token.
        player_id: Names the seat by its player, in place of `seat`.
        command: One of the view's `legal_commands`, or one that you built. Required, unless
            `signed` holds it.
        request_id: Makes retries safe: up to 128 characters, such as a UUID, scoped to the
            match and the seat. A repeat of an accepted request is answered as the first was,
            and a repeat of a refused one is judged anew.
        decision_id: For a command that you built: count it only while this decision is open
            (GEN-3). A view's commands need none, since they have `offered_for`.
        expected_seq: Count the command only if this is still the match's latest entry. Another
            seat's move then makes it fail, so where seats race, use `decision_id`.
        return_view: Also return the seat's view after the command.
        sign_receipt: Have the receipt signed.
        dice: In a scripted match: the faces of exactly the dice that this command rolls.
        signed: Required of a seat with a key (GEN-32). It holds the command, so leave `command`
            unset, except to resign.
        link: The link that is due, with an answer to a decision that has `may_draw`. The
            signature covers it (GEN-35).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.SubmitRequest, locals())

    def watch(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        after_seq: int | None = None,
        after_hash: bytes | None = None,
        with_sentences: bool | None = None,
        with_views: bool | None = None,
        with_text: bool | None = None,
        referee: bool | None = None,
        display: display_pb2.Display | Mapping[str, Any] | None = None,
        with_header_bytes: bool | None = None,
    ) -> Iterator[match_service_pb2.WatchResponse]:
        """Follows a match: one update for each `seq`, with no gap and no repeat, even
        where the viewer may see none of an entry's events. To resume, pass the
        last `seq` received. The stream ends after `over`.

        match_id: Required. The match.
        seat: The seat to look for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        player_id: Names the seat by its player, in place of `seat`.
        after_seq: Send the entries after this one; 0 sends them all. Unset opens with the
            current view instead.
        after_hash: The hash of entry `after_seq`, if you have it. If the log now holds another
            entry there, the call fails with CURSOR_LOST.
        with_sentences: Put the events into sentences too.
        with_views: Send the resulting view with each update.
        with_text: Also fill in each view's `table` and `legal_labels`.
        referee: Hide nothing. Until the match is over, only for auditors and administrators.
        display: What to add to views and sentences: the board, forms, and names for the seats.
        with_header_bytes: Send each update's `header_bytes`, for a client that checks the
            chain.
        """
        return self._call(match_service_pb2.WatchRequest, locals())


class AwaitedCalls:
    _call: Callable[..., Any]

    def create_token(
        self,
        *,
        role: admin_service_pb2.Role.ValueType | str | None = None,
        subject: str | None = None,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        ttl: Duration | timedelta | None = None,
        delay: Duration | timedelta | None = None,
        namespace: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.CreateTokenResponse]:
        """Issues a token, to send as `authorization: Bearer TOKEN`. Administrators may
        issue any. Services may issue those of seats and spectators. A token that is
        bound to a namespace issues only tokens of that namespace.

        role: Required. What it may do.
        subject: Names the caller in logs, and scopes its request ids and limits. Keep it when
            you renew a token, so that a retry across the renewal stays safe. Required for a
            service. For other staff, empty means the token's own id. Not for seats and
            spectators. A match's record shows it beside a ruling, a pause, a removal or an
            admin's move.
        match_id: Required for a seat or a spectator. The match.
        seat: Required for a seat. A seat that a player holds.
        player_id: Names the seat by its player, in place of `seat`.
        ttl: How long the token lasts, from 1 second to 366 days. Unset means 30 days.
        delay: For a spectator: every read shows only entries that are at least this old.
        namespace: Binds the token, and all that it issues or creates, to this namespace: 1 to
            63 lower-case letters, digits, "_", "." or "-". Empty means the caller's own, or
            "default" for a caller of every namespace, whose administrators' tokens are for
            every namespace too. "*" is every namespace, but not for a service. Not for seats
            and spectators, who are in their match's. See docs/operating/namespaces.md.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.CreateTokenRequest, locals())

    def get_caller(
        self,
        *,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.GetCallerResponse]:
        """Says what the caller's own token is for. For any token.

        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.GetCallerRequest, locals())

    def revoke_token(
        self,
        *,
        token_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.RevokeTokenResponse]:
        """Ends a token before it expires: at once on this node, and within two
        seconds on the others. For administrators, and for a service that issued the
        token under the same subject.

        token_id: Required. The token's id.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.RevokeTokenRequest, locals())

    def rotate_token_key(
        self,
        *,
        overlap: Duration | timedelta | None = None,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.RotateTokenKeyResponse]:
        """Makes every node sign tokens with a new key. It returns once they do, which
        takes three seconds on PostgreSQL. For administrators of every namespace.

        overlap: Required. How long the tokens of earlier keys go on working, up to 366 days.
            After a leak, give 0: during an overlap, a leaked administrator's token can issue
            itself a new one. It never lengthens an earlier overlap.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.RotateTokenKeyRequest, locals())

    def forget_player(
        self,
        *,
        player_id: str | None = None,
        namespace: str | None = None,
        subject: str | None = None,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.ForgetPlayerResponse]:
        """Erases a player's id. The matches that named the player also lose their notes,
        the request ids of their refusals, and the labels that may be about the player.
        A label stays if it is in `lasting_labels`, or if it does not hold the id and is
        also on a match of the namespace without this player. Tokens' subjects stay, such
        as who ruled. The matches still verify. For administrators and services.

        player_id: The player's whole id. Set this or `subject`. An administrator's request is
            refused if the id names no player but is a token's subject.
        namespace: The namespace whose player it is, or "*" for all of them. Empty means the
            caller's own. For a caller of every namespace it means "default", and is refused,
            with nothing erased, if the id is in any other.
        subject: A token's subject, to erase from every record in place of a player. Nothing
            else is erased with it. For administrators.
        match_id: Erase from this match alone. Required for a guest whose id is only "guest:"
            and a name, if several matches have one: they may be different people.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.ForgetPlayerRequest, locals())

    def list_namespaces(
        self,
        *,
        page_size: int | None = None,
        page_token: str | None = None,
        namespace: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.ListNamespacesResponse]:
        """Lists the namespaces that the token may see, by name. For administrators.

        page_size: The most to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. Empty for the first page.
        namespace: Only this one. Empty means all that the token may see.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.ListNamespacesRequest, locals())

    def update_namespace(
        self,
        *,
        namespace: str | None = None,
        retention: Duration | timedelta | None = None,
        disabled: bool | None = None,
        confirm: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.UpdateNamespaceResponse]:
        """Sets a namespace's retention, or disables or enables it. For administrators. One
        who is bound to the namespace may set only the retention.

        namespace: Required. Its name.
        retention: How long after its last entry a match that is over is deleted, from 1 second
            to 100 years. 0 keeps matches for good, as a new namespace does.
        disabled: True pauses its running matches and refuses its tokens, on other nodes within
            two seconds. False takes the tokens again, and resumes the matches that this paused.
            If the call fails, send it again.
        confirm: The name again. Required for a retention that deletes matches sooner than
            before.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.UpdateNamespaceRequest, locals())

    def delete_namespace(
        self,
        *,
        namespace: str | None = None,
        confirm: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[admin_service_pb2.DeleteNamespaceResponse]:
        """Ends a namespace's tokens, and starts to delete all its matches for good. That goes
        on across restarts, and ListNamespaces shows how far it has got. The name can never
        be used again. For administrators of every namespace.

        namespace: Required. Its name. "default" cannot be deleted.
        confirm: Required. The name again.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(admin_service_pb2.DeleteNamespaceRequest, locals())

    def list_entries(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        referee: bool | None = None,
        after_seq: int | None = None,
        page_size: int | None = None,
        page_token: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.ListEntriesResponse]:
        """Lists a match's entries in order. For any token of that match.

        match_id: Required. The match.
        seat: The seat to look for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        referee: Hide nothing. Until the match is over, only for auditors and administrators.
        after_seq: Start after this entry. 0 starts with the first.
        page_size: The most entries to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. It takes the place of `after_seq`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.ListEntriesRequest, locals())

    def export_record(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        referee: bool | None = None,
        anonymous: bool | None = None,
        with_labels: bool | None = None,
        timeout: float | None = None,
    ) -> Awaitable[bytes]:
        """Streams a match's record: a JSON Lines file that stands alone. Until the
        match is over it holds only what the viewer may see, and never the seed.

        match_id: Required. The match. One that is over always exports whole.
        seat: The seat to export for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        referee: Include the bodies of an unfinished match. For auditors and administrators.
        anonymous: Leave out the player ids, notes and tokens' subjects. The record still
            verifies. A spectator's token never gets the notes or the subjects.
        with_labels: Include the match's labels, which are not meant for its players. For
            services and auditors.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.ExportRecordRequest, locals())

    def verify_match(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.VerifyMatchResponse]:
        """Checks all of the record that the caller could export. This is a convenience: to
        avoid trusting the server, export the record and check it yourself.

        match_id: Required. The match.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.VerifyMatchRequest, locals())

    def get_receipt(
        self,
        *,
        match_id: str | None = None,
        seq: int | None = None,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.GetReceiptResponse]:
        """Signs a receipt for one entry.

        match_id: Required. The match.
        seq: The entry. Unset means the latest.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetReceiptRequest, locals())

    def get_public_keys(
        self,
        *,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.GetPublicKeysResponse]:
        """Lists every key that this log has signed with. For any token.

        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetPublicKeysRequest, locals())

    def get_checkpoint(
        self,
        *,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.GetCheckpointResponse]:
        """Signs the size and root of the tree over all entries of all matches. It
        covers every entry that was acknowledged before the call. Not for tokens
        with a delay.

        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetCheckpointRequest, locals())

    def get_inclusion_proof(
        self,
        *,
        match_id: str | None = None,
        seq: int | None = None,
        size: int | None = None,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.GetInclusionProofResponse]:
        """Proves that an entry is in the tree. Not for tokens with a delay.

        match_id: Required. The match.
        seq: The entry. Unset means the latest.
        size: The size of a checkpoint that you hold. 0 asks for a new checkpoint.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetInclusionProofRequest, locals())

    def get_consistency_proof(
        self,
        *,
        old_size: int | None = None,
        size: int | None = None,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.GetConsistencyProofResponse]:
        """Proves that the tree at one size extends the tree at a smaller one. Not for
        tokens with a delay.

        old_size: The size of the earlier checkpoint.
        size: The size of the later one. 0 asks for a new checkpoint.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.GetConsistencyProofRequest, locals())

    def read_log(
        self,
        *,
        cursor: str | None = None,
        follow: bool | None = None,
        results_only: bool | None = None,
        with_bytes: bool | None = None,
        namespace: str | None = None,
        game: str | None = None,
        labels: Mapping[str, str] | None = None,
        with_labels: bool | None = None,
        with_events: bool | None = None,
        with_seats: bool | None = None,
        from_now: bool | None = None,
        start_time: Timestamp | datetime | None = None,
        notices_only: bool | None = None,
    ) -> AsyncIterator[audit_service_pb2.ReadLogResponse]:
        """Streams the headers of all the matches in the token's namespace, in the log's
        order and with no gap. Of a deleted match only its `deleted` entry is left. Store each response's cursor with your own changes,
        and resume from it. For services and auditors.

        cursor: Start after the entry that this cursor names. Empty starts with the first,
            unless `from_now` or `start_time` is set.
        follow: Keep the stream open for new entries. Otherwise it ends once it has caught up.
        results_only: Send only the entries that give a result: endings, aborts and rulings.
        with_bytes: Also send each header's exact bytes. An entry that has been deleted then
            comes too, with no bytes: only its hash, and a header that names its match and
            `seq`.
        namespace: Only this namespace. Empty means all that the token may see.
        game: Only matches of this game. Empty means any.
        labels: Only matches that have all of these labels. ForgetPlayer erases the labels that
            may be about the player.
        with_labels: Also send each match's labels.
        with_events: Also send each entry's events, as a spectator saw them at the time.
        with_seats: Also send the final seats with each result.
        from_now: Without a `cursor`: skip all that the log already holds.
        start_time: Only entries at or after this time. Without a `cursor`, the feed starts
            there.
        notices_only: Send only the entries that a player should be told of, with their
            `notices`.
        """
        return self._call(audit_service_pb2.ReadLogRequest, locals())

    def list_refusals(
        self,
        *,
        match_id: str | None = None,
        page_size: int | None = None,
        page_token: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.ListRefusalsResponse]:
        """Lists the commands that a match refused, until 90 days after it ends: the latest 100
        of each seat, oldest first. They are outside the chain, so they rest on the
        operator's word. For auditors.

        match_id: Required. The match.
        page_size: The most refusals to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. Empty for the first page.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.ListRefusalsRequest, locals())

    def record_ruling(
        self,
        *,
        match_id: str | None = None,
        reason: str | None = None,
        request_id: str | None = None,
        void_match: bool | None = None,
        ranks: Iterable[int] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[audit_service_pb2.RecordRulingResponse]:
        """Voids a match that is over, or awards its result, as a new entry. For
        auditors.

        match_id: Required. A match that is over. Call a running one off first.
        reason: Required. Why, in up to 2,000 characters. The players can read it.
        request_id: Makes retries safe: up to 128 characters, such as a UUID.
        void_match: Void the match. Set this or `ranks`.
        ranks: The rank to award each seat, in seat order. Rank 1 wins. Tied seats share the
            better rank, as in 1, 1, 3.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(audit_service_pb2.RecordRulingRequest, locals())

    def list_games(
        self,
        *,
        page_size: int | None = None,
        page_token: str | None = None,
        locale: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[catalog_service_pb2.ListGamesResponse]:
        """Lists the installed games, by id, without their rules and boards.

        page_size: The most games to return. 0 means 100, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before. Empty for the first page.
        locale: The language of each `name` and `summary`, as in `Display.locale`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(catalog_service_pb2.ListGamesRequest, locals())

    def get_game(
        self,
        *,
        game: str | None = None,
        locale: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[catalog_service_pb2.GetGameResponse]:
        """Gives one game, with its numbered rules, options and board.

        game: Required. The game's id, such as "machi_koro".
        locale: The language of `name`, `summary`, `how_to_play` and `options_form`, as in
            `Display.locale`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(catalog_service_pb2.GetGameRequest, locals())

    def create_match(
        self,
        *,
        game: str | None = None,
        player_ids: Iterable[str] | None = None,
        start: bool | None = None,
        request_id: str | None = None,
        seats: int | None = None,
        options: Message | Mapping[str, Any] | None = None,
        bots: Mapping[int, log_pb2.Bot.ValueType | str] | None = None,
        clock: log_pb2.Clock | Mapping[str, Any] | None = None,
        substitute: log_pb2.Bot.ValueType | str | None = None,
        labels: Mapping[str, str] | None = None,
        position: Message | Mapping[str, Any] | None = None,
        scripted: bool | None = None,
        script: Iterable[int] | None = None,
        lobby_timeout: Duration | timedelta | None = None,
        idle_timeout: Duration | timedelta | None = None,
        rules_version: int | None = None,
        engine_version: int | None = None,
        host_seat: int | None = None,
        allowed_proposals: Iterable[log_pb2.ProposalKind.ValueType | str] | None = None,
        proposal_limit: int | None = None,
        dice_from_services_only: bool | None = None,
        lasting_labels: Iterable[str] | None = None,
        dice_from_seats: bool | None = None,
        signed_play: bool | None = None,
        start_timeout: Duration | timedelta | None = None,
        rematch_offers: bool | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.CreateMatchResponse]:
        """Creates a match, and may seat its players and start it too. All of that
        happens or none. For services.

        game: Required. The game's id, such as "machi_koro".
        player_ids: The players to seat now, in seat order, each up to 128 characters. An empty
            id skips a seat. These players add nothing to the dice: see JoinMatch.
        start: Start at once. Every seat must then be filled.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. The match's id
            derives from it and from the token's subject.
        seats: The number of seats. 0 means as many as `player_ids` and `bots` need, and at
            least the game's minimum.
        options: The game's options. Unset means its defaults.
        bots: The bots to seat now, by seat number.
        clock: The time control. Unset means no deadlines.
        substitute: The bot that takes over from a player who leaves or keeps timing out. Unset
            means that such a seat forfeits.
        labels: Up to 16 labels for ListMatches. A key is 1 to 63 letters, digits, "_", "." or
            "-". A value has up to 256 characters.
        position: Start from this position, not from the game's setup. It must keep the game's
            invariants, and the record says that it was given.
        scripted: Let services give the dice, here and with each Submit: for tests, tutorials
            and real tables. The record says so. Setting `script` implies it.
        script: The faces of the first dice rolled, up to 10,000. Later dice, and all shuffles,
            come from the seed.
        lobby_timeout: How long the match may stay unstarted. Unset means 7 days.
        idle_timeout: How long a seat may leave a decision open in a match without a clock,
            before it forfeits (GEN-40). It is also how long bots wait for a lone player who ran
            out of time (GEN-41). Unset means 30 days.
        rules_version: The version of the game's rules to play by. 0 means the latest, which
            GetGame gives. An earlier one has the faults that later ones correct.
        engine_version: The version of the general rules to play by, from 1 to 3. 0 means the
            latest.
        host_seat: The seat whose token may call StartMatch. 0 means none.
        allowed_proposals: What the seats may agree on with Propose. Empty means nothing.
        proposal_limit: How many proposals each seat may make, up to 1,000. 0 means 10.
        dice_from_services_only: The default for a scripted match. It cannot be set with
            `dice_from_seats`.
        lasting_labels: The keys of those `labels` that name nobody, such as a tournament's.
            ForgetPlayer may erase a match's other labels, but nothing ever erases these.
        dice_from_seats: Let a seat's own token give the dice that it rolls, as at a real table.
            It implies `scripted`.
        signed_play: Start only once every player has enrolled a key, in this match and in its
            rematches and forks (GEN-43). The table page signs only in such a match.
        start_timeout: Where seats have keys: how long the start waits for each of their devices
            (GEN-44). Unset means two minutes. Players who are seldom online need longer.
        rematch_offers: Let the players agree on a rematch by themselves, with OfferRematch.
            They then get tokens for it as invited players do, however short their own tokens'
            lives.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.CreateMatchRequest, locals())

    def join_match(
        self,
        *,
        match_id: str | None = None,
        player_id: str | None = None,
        seat: int | None = None,
        entropy: bytes | None = None,
        request_id: str | None = None,
        enrolment: log_pb2.Enrolment | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.JoinMatchResponse]:
        """Seats a player before the start. When callers race, each seat goes to one
        of them, and the rest are refused with GEN-8. For services and invitations.

        match_id: Required. The match.
        player_id: Your id for the player, up to 128 characters. A service must give it. With an
            invitation that names no player it is a name, and the id becomes
            "guest:NAME#1a2b3c4d", with the start of the invitation's id. A name that is blank,
            or reads as another at that table, is refused.
        seat: The seat to take. 0 means the one reserved for this player, or else the first that
            is open.
        entropy: Up to 64 random bytes from the player's own device, which go into every die.
            Read `terms.seed_commitment` first, and keep the signed receipt.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        enrolment: The key and the hash chain that the player's device made for this match.
            Unset means that the seat does not sign. See docs/guides/signed-play.md.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.JoinMatchRequest, locals())

    def create_invitation(
        self,
        *,
        match_id: str | None = None,
        player_id: str | None = None,
        seat: int | None = None,
        ttl: Duration | timedelta | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.CreateInvitationResponse]:
        """Gives a token with which whoever holds it can look at a lobby and join it,
        once (GEN-24). For services.

        match_id: Required. A match that has not started.
        player_id: The player that its holder joins as, in the seat reserved for that player if
            there is one. The holder can read the id. Empty invites a guest.
        seat: The seat that it is for. If that is reserved, the holder joins as the player that
            it is reserved for. 0 leaves the choice to JoinMatch.
        ttl: How long it lasts, from 1 second to 366 days. Unset means 7 days.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.CreateInvitationRequest, locals())

    def reclaim_seat(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.ReclaimSeatResponse]:
        """Gives a seat back to its player, in place of the bot that took over
        (GEN-26). For services, and for the token of a player who ran out of time.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ReclaimSeatRequest, locals())

    def propose(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        kind: log_pb2.ProposalKind.ValueType | str | None = None,
        to_seq: int | None = None,
        request_id: str | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.ProposeResponse]:
        """Proposes a tie, calling the match off, or a take-back (GEN-27). For services
        and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        kind: Required. One of the view's `legal_proposals`.
        to_seq: For a take-back: one of the view's `take_back_seqs`. 0 means just before this
            seat's latest command.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ProposeRequest, locals())

    def answer_proposal(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        proposal_id: int | None = None,
        accept: bool | None = None,
        request_id: str | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.AnswerProposalResponse]:
        """Accepts, declines or withdraws the open proposal. The last acceptance
        carries it out. For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        proposal_id: Required. The proposal, so that a late answer is not taken for another's.
        accept: True to agree. False declines it, or withdraws the seat's own.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.AnswerProposalRequest, locals())

    def set_vacation(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        away: bool | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.SetVacationResponse]:
        """Stops a seat's own clock until its player moves, comes back or has used up
        `Clock.vacation` (GEN-46). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        away: True to go away, and false to come back early. A move also ends the absence.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.SetVacationRequest, locals())

    def give_time(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        time: Duration | timedelta | None = None,
        note: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.GiveTimeResponse]:
        """Adds time to a seat's bank, and so to its open deadline (GEN-47). For services
        and support.

        match_id: Required. The match.
        seat: The seat, from 1.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        time: Required. How much, up to 366 days.
        note: Why, in up to 2,000 characters. The players can read it.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.GiveTimeRequest, locals())

    def set_forced_moves(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        enabled: bool | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.SetForcedMovesResponse]:
        """Has the referee send a seat's answer whenever it has exactly one, such as a
        roll (GEN-48). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        enabled: True to have them made. A seat with a key must sign every move, so it cannot.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.SetForcedMovesRequest, locals())

    def rematch(
        self,
        *,
        match_id: str | None = None,
        reserve_only: bool | None = None,
        labels: Mapping[str, str] | None = None,
        lasting_labels: Iterable[str] | None = None,
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.RematchResponse]:
        """Creates the next match for the players of one that is over, with the same
        terms, today's rules and the seats turned. A match has one rematch (GEN-30).
        For services.

        match_id: Required. A match that was started, and is over.
        reserve_only: Only reserve the players' seats, so that each can choose to join, and add
            to the dice. Unset seats them all and starts, unless any seat had a key: its player
            must then join, to enrol a new one.
        labels: The new match's labels. Empty keeps those of the old one.
        lasting_labels: The keys of those `labels` that outlast ForgetPlayer. Labels that are
            kept from the old match stay as they were.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.RematchRequest, locals())

    def offer_rematch(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.OfferRematchResponse]:
        """Offers the rematch of a match with `rematch_offers`, or takes up that offer. The
        first call creates it, as a lobby with every player's seat reserved. Each call
        gives the caller its way in. It starts when the last player has joined (GEN-30).
        For a seat's token.

        match_id: Required. The match that is over.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.OfferRematchRequest, locals())

    def decline_rematch(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.DeclineRematchResponse]:
        """Gives up the caller's seat in the lobby of an offered rematch. Asking again
        changes nothing. For a seat's token.

        match_id: Required. The match that is over.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.DeclineRematchRequest, locals())

    def leave_match(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        request_id: str | None = None,
        only_in_lobby: bool | None = None,
        during_play: bool | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.LeaveMatchResponse]:
        """Takes a player out of a lobby, which opens the seat and ends its tokens. With
        `during_play` it also works after the start: the match's substitute bot takes
        over, or else the seat resigns. For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        player_id: Names the seat by its player, in place of `seat`.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        only_in_lobby: The default. It cannot be set with `during_play`.
        during_play: Leave even if the match has started, which can lose it. Without this, a
            start that comes first makes the call fail with GEN-10.
        signed: Required of a seat with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.LeaveMatchRequest, locals())

    def update_seat(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        reserve_for: str | None = None,
        bot: log_pb2.Bot.ValueType | str | None = None,
        remove: bool | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.UpdateSeatResponse]:
        """Reserves a seat, empties it or gives it to a bot. For services.

        match_id: Required. The match.
        seat: Required. The seat, from 1.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        reserve_for: Keep the seat for the player with this id. Only before the start.
        bot: Give the seat to this bot. Before the start, a seat that a player has taken is
            refused with GEN-8. After it, the bot takes the player's place.
        remove: Before the start: remove the seat's player, bot or reservation. After it: remove
            its player, as LeaveMatch does. Must be true.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.UpdateSeatRequest, locals())

    def start_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        drop_open_seats: bool | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.StartMatchResponse]:
        """Starts a match, and fixes its dice. If a seat has a key, it only makes the
        seats final, and the last RevealLink starts the match. For services, the host's
        token, and any player's once the host is gone (GEN-25).

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        drop_open_seats: Start with those who came: drop the seats that are open or only
            reserved, and number the rest from 1 in the same order (GEN-25). Tokens follow their
            players. Unset needs every seat to be taken. It also removes the players whose seats
            have `missed_start`.
        signed: Required of a host with a key (GEN-32).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.StartMatchRequest, locals())

    def enrol_key(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        enrolment: log_pb2.Enrolment | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.EnrolKeyResponse]:
        """Enrols a key and a hash chain for a player who was seated without them,
        before the start (GEN-31). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        enrolment: Required. The key and the hash chain.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.EnrolKeyRequest, locals())

    def reveal_link(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        link: bytes | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.RevealLinkResponse]:
        """Reveals a seat's first link, once the seats are final. The last one starts
        the match (GEN-34). For services and that seat's token.

        match_id: Required. The match.
        seat: The seat, from 1. A seat's own token may leave it unset.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        link: Required. The link, 32 bytes.
        signed: Required. It names the `seats_closed` entry, and so the whole roster.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.RevealLinkRequest, locals())

    def replace_key(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        request_id: str | None = None,
        public_key: bytes | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.ReplaceKeyResponse]:
        """Gives a seat a new key after the start, for a player who has lost a device.
        The seat plays on without links, and every verdict says so (GEN-37). For
        services.

        match_id: Required. The match.
        seat: Required. The seat, from 1.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        public_key: Required. The Ed25519 public key that the player's new device made.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ReplaceKeyRequest, locals())

    def pause_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        note: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.PauseMatchResponse]:
        """Stops play and the clocks of a running match. For services and support. A
        pause by support or an administrator is ended only by one of them, and they
        may take over a service's pause.

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        note: Why, in up to 2,000 characters. The players can read it.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.PauseMatchRequest, locals())

    def resume_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.ResumeMatchResponse]:
        """Lets a paused match go on, with each clock where it stood. For services and
        support.

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ResumeMatchRequest, locals())

    def abort_match(
        self,
        *,
        match_id: str | None = None,
        request_id: str | None = None,
        note: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.AbortMatchResponse]:
        """Calls off a match that is not over, and reveals its seed. For services and
        support.

        match_id: Required. The match.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        note: Why, in up to 2,000 characters. The players can read it.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.AbortMatchRequest, locals())

    def fork_match(
        self,
        *,
        match_id: str | None = None,
        seq: int | None = None,
        player_ids: Iterable[str] | None = None,
        bots: Mapping[int, log_pb2.Bot.ValueType | str] | None = None,
        start: bool | None = None,
        clock: log_pb2.Clock | Mapping[str, Any] | None = None,
        labels: Mapping[str, str] | None = None,
        lasting_labels: Iterable[str] | None = None,
        request_id: str | None = None,
        shuffle_unseen: bool | None = None,
        substitute: log_pb2.Bot.ValueType | str | None = None,
        host_seat: int | None = None,
        allowed_proposals: Iterable[log_pb2.ProposalKind.ValueType | str] | None = None,
        proposal_limit: int | None = None,
        keep_order: bool | None = None,
        after_restore: bool | None = None,
        same_players: bool | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.ForkMatchResponse]:
        """Creates a new match from a position of one that is over, with the same
        options and version of the game's rules, fresh dice, its unseen cards
        shuffled, and its origin on record. For services and auditors.

        match_id: Required. A match that is over.
        seq: Required, unless `after_restore` is set. The entry to go on from. Play must have
            been under way after it.
        player_ids: The players to seat now, as in CreateMatch. None are carried over.
        bots: The bots to seat now, by seat number.
        start: Start at once. Every seat must then be filled.
        clock: The new match's time control. Unset means no deadlines.
        labels: The new match's labels.
        lasting_labels: The keys of those `labels` that outlast ForgetPlayer.
        request_id: Makes retries safe: up to 128 characters, such as a UUID. A repeat of an
            accepted request changes nothing, and is answered as the first was.
        shuffle_unseen: The default. It cannot be set with `keep_order`.
        substitute: The bot that takes over from a player who leaves or keeps timing out.
        host_seat: The seat whose token may call StartMatch. 0 means none.
        allowed_proposals: What the seats may agree on with Propose. Empty means nothing.
        proposal_limit: How many proposals each seat may make, up to 1,000. 0 means 10.
        keep_order: Keep the order of the cards that nobody had seen, which every token of the
            old match can read in its record. Otherwise the start shuffles them. A game with
            secrets that cannot shuffle them is forked only with this.
        after_restore: For a match that a restore paused: call it off, and play on from where it
            stood with the same players, bots, labels and terms. Set nothing else but
            `match_id`, `request_id` and `keep_order`. A fork with a clock begins paused, until
            ResumeMatch. If a seat had a key, or its player was erased, the fork is a lobby with
            its seats reserved. Asking again gives the same fork. For support and
            administrators.
        same_players: Play on from `seq` with the same players, bots, labels and terms. Set
            nothing else but `match_id`, `request_id` and `keep_order`. The fork begins as one
            with `after_restore` does. For services and support.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ForkMatchRequest, locals())

    def get_match(
        self,
        *,
        match_id: str | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.GetMatchResponse]:
        """Gives a match's seats, status and terms. For any token of that match.

        match_id: Required. The match.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.GetMatchRequest, locals())

    def list_matches(
        self,
        *,
        page_size: int | None = None,
        page_token: str | None = None,
        game: str | None = None,
        status: log_pb2.MatchStatus.ValueType | str | None = None,
        player_id: str | None = None,
        waiting_for_player: bool | None = None,
        labels: Mapping[str, str] | None = None,
        open_seats: bool | None = None,
        created_after: Timestamp | datetime | None = None,
        created_before: Timestamp | datetime | None = None,
        updated_after: Timestamp | datetime | None = None,
        include_offers: bool | None = None,
        updated_before: Timestamp | datetime | None = None,
        namespace: str | None = None,
        statuses: Iterable[log_pb2.MatchStatus.ValueType | str] | None = None,
        order: match_service_pb2.MatchOrder.ValueType | str | None = None,
        with_terms: bool | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.ListMatchesResponse]:
        """Lists matches, newest first. It reflects every change that was acknowledged
        before the call. For services and auditors.

        page_size: The most matches to return. 0 means 50, and more than 1,000 means 1,000.
        page_token: The `next_page_token` of the page before, with the same filters. Paging is
            stable: new matches never shift or repeat the ones still to come.
        game: Only this game.
        status: Only this status.
        player_id: Only matches in which this player has a seat or an invitation, or played.
        waiting_for_player: Only matches that are waiting for `player_id` to decide something.
        labels: Only matches with all of these labels.
        open_seats: Only lobbies with a seat that anyone may take.
        created_after: Only matches created at or after this time.
        created_before: Only matches created before this time.
        updated_after: Only matches with an entry at or after this time.
        include_offers: With `waiting_for_player`: also matches in which an offer, such as a
            trade, or a proposal awaits that player's answer.
        updated_before: Only matches whose latest entry is before this time. With `status`, it
            finds matches that are stuck.
        namespace: Only this namespace. Empty means all that the token may see.
        statuses: Only these statuses, in place of `status`. With `waiting_for_player`, naming
            PAUSED keeps all the player's paused matches in the list.
        order: Any order but the default needs a `player_id`. A match that changes between two
            pages may then be missed or repeated.
        with_terms: Also give each match's `terms`.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.ListMatchesRequest, locals())

    def get_view(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        seq: int | None = None,
        referee: bool | None = None,
        with_text: bool | None = None,
        display: display_pb2.Display | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.GetViewResponse]:
        """Gives the table as a seat or a spectator may see it, now or at a `seq`.

        match_id: Required. The match.
        seat: The seat to look for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        player_id: Names the seat by its player, in place of `seat`.
        seq: The entry after which to look. Unset means the latest.
        referee: Hide nothing. Until the match is over, only for auditors and administrators.
        with_text: Also fill in the view's `table` and `legal_labels`.
        display: What to add to the view: the board, forms, and names for the seats.
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.GetViewRequest, locals())

    def submit(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        command: Message | Mapping[str, Any] | None = None,
        request_id: str | None = None,
        decision_id: int | None = None,
        expected_seq: int | None = None,
        return_view: bool | None = None,
        sign_receipt: bool | None = None,
        dice: Iterable[int] | None = None,
        signed: log_pb2.Signed | Mapping[str, Any] | None = None,
        link: bytes | None = None,
        timeout: float | None = None,
    ) -> Awaitable[match_service_pb2.SubmitResponse]:
        """Plays one command for a seat, which adds one entry to the match. For
        services and that seat's token. An illegal command fails with RULE_REFUSED,
        and one sent from an outdated `expected_seq` with STALE_SEQ. Neither leaves
        a trace in the chain.

        match_id: Required. The match.
        seat: Whose command it is, counting from 1. Optional with a seat's token.
        player_id: Names the seat by its player, in place of `seat`.
        command: One of the view's `legal_commands`, or one that you built. Required, unless
            `signed` holds it.
        request_id: Makes retries safe: up to 128 characters, such as a UUID, scoped to the
            match and the seat. A repeat of an accepted request is answered as the first was,
            and a repeat of a refused one is judged anew.
        decision_id: For a command that you built: count it only while this decision is open
            (GEN-3). A view's commands need none, since they have `offered_for`.
        expected_seq: Count the command only if this is still the match's latest entry. Another
            seat's move then makes it fail, so where seats race, use `decision_id`.
        return_view: Also return the seat's view after the command.
        sign_receipt: Have the receipt signed.
        dice: In a scripted match: the faces of exactly the dice that this command rolls.
        signed: Required of a seat with a key (GEN-32). It holds the command, so leave `command`
            unset, except to resign.
        link: The link that is due, with an answer to a decision that has `may_draw`. The
            signature covers it (GEN-35).
        timeout: The most seconds that this call may take, with all its retries.
        """
        return self._call(match_service_pb2.SubmitRequest, locals())

    def watch(
        self,
        *,
        match_id: str | None = None,
        seat: int | None = None,
        player_id: str | None = None,
        after_seq: int | None = None,
        after_hash: bytes | None = None,
        with_sentences: bool | None = None,
        with_views: bool | None = None,
        with_text: bool | None = None,
        referee: bool | None = None,
        display: display_pb2.Display | Mapping[str, Any] | None = None,
        with_header_bytes: bool | None = None,
    ) -> AsyncIterator[match_service_pb2.WatchResponse]:
        """Follows a match: one update for each `seq`, with no gap and no repeat, even
        where the viewer may see none of an entry's events. To resume, pass the
        last `seq` received. The stream ends after `over`.

        match_id: Required. The match.
        seat: The seat to look for, from 1. Unset means a spectator or, with a seat's token,
            that seat.
        player_id: Names the seat by its player, in place of `seat`.
        after_seq: Send the entries after this one; 0 sends them all. Unset opens with the
            current view instead.
        after_hash: The hash of entry `after_seq`, if you have it. If the log now holds another
            entry there, the call fails with CURSOR_LOST.
        with_sentences: Put the events into sentences too.
        with_views: Send the resulting view with each update.
        with_text: Also fill in each view's `table` and `legal_labels`.
        referee: Hide nothing. Until the match is over, only for auditors and administrators.
        display: What to add to views and sentences: the board, forms, and names for the seats.
        with_header_bytes: Send each update's `header_bytes`, for a client that checks the
            chain.
        """
        return self._call(match_service_pb2.WatchRequest, locals())
