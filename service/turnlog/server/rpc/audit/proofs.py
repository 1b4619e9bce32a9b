"""Receipts, keys, checkpoints and the proofs between them."""

from turnlog.audit.transparency.checkpoint import Checkpoint, verifier_key
from turnlog.audit.transparency.signing import key_id, to_pem
from turnlog.match.model.entry import Entry
from turnlog.match.model.times import timestamp
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.servicer import Servicer, rpc
from turnlog.v1 import audit_service_pb2 as pb


class ProofServicer(Servicer):
    @rpc("GetReceipt", access.ANYONE)
    async def get_receipt(
        self, caller: Caller, request: pb.GetReceiptRequest
    ) -> pb.GetReceiptResponse:
        entry = await self._entry(caller, request)
        return pb.GetReceiptResponse(receipt=self.node.signer.receipt(entry))

    @rpc("GetPublicKeys", access.ANYONE_OR_INVITED)
    async def get_public_keys(
        self, caller: Caller, request: pb.GetPublicKeysRequest
    ) -> pb.GetPublicKeysResponse:
        origin = await self.threads.quick(self.store.identity.origin)
        successions = await self.threads.quick(self.store.identity.successions)
        leading_to = {each.next_key: b"".join(each) for each in successions}
        response = pb.GetPublicKeysResponse()
        for key, created in await self.threads.quick(self.store.identity.signing_keys):
            response.keys.add(
                key_id=key_id(key),
                value=key,
                pem=to_pem(key),
                note_verifier=verifier_key(origin, key),
                create_time=timestamp(created),
                succession=leading_to.get(key),
            )
        return response

    @rpc("GetCheckpoint", access.ANYONE)
    async def get_checkpoint(
        self, caller: Caller, request: pb.GetCheckpointRequest
    ) -> pb.GetCheckpointResponse:
        await self._catch_up(caller)
        signed = await self.threads.slow(self.node.signer.checkpoint)
        await self.node.witnesses.wait_for(signed.size)
        witnessed = await self.threads.quick(self.store.cosignatures.latest)
        for each in witnessed:
            if each.text == signed.text:
                signed = signed.with_lines(each.signature_lines)
        return pb.GetCheckpointResponse(
            checkpoint=_message(signed), witnessed=map(_message, witnessed)
        )

    @rpc("GetInclusionProof", access.ANYONE)
    async def get_inclusion_proof(
        self, caller: Caller, request: pb.GetInclusionProofRequest
    ) -> pb.GetInclusionProofResponse:
        entry = await self._entry(caller, request)
        size, checkpoint = await self._tree_at(caller, request.size)
        index, hashes = await self.threads.slow(self.node.signer.inclusion, entry, size)
        return pb.GetInclusionProofResponse(
            receipt=entry.receipt, leaf_index=index, hashes=hashes, checkpoint=checkpoint
        )

    @rpc("GetConsistencyProof", access.ANYONE)
    async def get_consistency_proof(
        self, caller: Caller, request: pb.GetConsistencyProofRequest
    ) -> pb.GetConsistencyProofResponse:
        size, checkpoint = await self._tree_at(caller, request.size)
        hashes = await self.threads.slow(self.node.signer.consistency, request.old_size, size)
        return pb.GetConsistencyProofResponse(hashes=hashes, checkpoint=checkpoint)

    async def _entry(
        self, caller: Caller, request: pb.GetReceiptRequest | pb.GetInclusionProofRequest
    ) -> Entry:
        head = await self.visible_head(caller, request.match_id)
        return await self.history.entry_at(
            head, request.seq if request.HasField("seq") else head.seq
        )

    async def _tree_at(self, caller: Caller, size: int) -> tuple[int, pb.Checkpoint | None]:
        """The size that the caller gave, or else a new checkpoint and its size."""
        await self._catch_up(caller)
        if size:
            return size, None
        signed: Checkpoint = await self.threads.slow(self.node.signer.checkpoint)
        return signed.size, _message(signed)

    async def _catch_up(self, caller: Caller) -> None:
        access.require_undelayed(caller)
        await self.node.follower.catch_up()


def _message(signed: Checkpoint) -> pb.Checkpoint:
    return pb.Checkpoint(note=signed.note, origin=signed.origin, size=signed.size, root=signed.root)
