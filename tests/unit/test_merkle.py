import pytest

from tests.support.records import SIGNER, TRUSTED
from turnlog.audit.transparency import merkle
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.engine import Invalid

# The reference vectors for RFC 6962, from Google's Certificate Transparency project.
LEAVES = [
    bytes.fromhex(leaf) for leaf in ("", "00", "10", "2021", "3031", "40414243", "5051525354555657")
] + [bytes(range(0x60, 0x70))]
ROOTS = [
    "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
    "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
    "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
    "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
    "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
    "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
    "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
    "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
]
PATH_OF_0_IN_8 = [
    "96a296d224f285c67bee93c30f8a309157f0daa35dc5b87e410b78630a09cfc7",
    "5f083f0a1a33ca076a95279832580db3e0ef4584bdff1f54c8a360f50de3031e",
    "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4",
]
PATH_OF_5_IN_8 = [
    "bc1a0643b12e4d2d7c77918f44e0f4f79a838b6cf9ec5b5c283e1f4d88599e6b",
    "ca854ea128ed050b41b35ffc1b87b8eb2bde461e9e3b5596ece6b9d5975a0ae0",
    "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
]
FROM_3_TO_8 = [
    "0298d122906dcfc10892cb53a73992fc5b9f493ea4c9badb27b791b4127a7fe7",
    "07506a85fd9dd2f120eb694f86011e5bb4662e5c415a62917033d4a9624487e7",
    "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
    "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4",
]


def grown(leaves):
    """The root at every size, and a function that gives the hashes of spans."""
    frontier, nodes = merkle.Frontier(), {}
    roots = [frontier.root]
    for leaf in leaves:
        nodes.update(frontier.append(leaf))
        roots.append(frontier.root)
    return roots, lambda spans: merkle.hashes_of(spans, lambda wanted: nodes)


def hexes(hashes):
    return [digest.hex() for digest in hashes]


def test_roots_and_proofs_match_the_reference_vectors():
    roots, hashes = grown(LEAVES)

    assert hexes(roots) == ROOTS
    assert hexes(hashes(merkle.inclusion_spans(0, 8))) == PATH_OF_0_IN_8
    assert hexes(hashes(merkle.inclusion_spans(5, 8))) == PATH_OF_5_IN_8
    assert hexes(hashes(merkle.consistency_spans(3, 8))) == FROM_3_TO_8
    assert hexes(hashes(merkle.consistency_spans(1, 8))) == PATH_OF_0_IN_8


def spoiled(proof):
    yield [*proof, bytes(32)]
    for index in range(len(proof)):
        yield proof[:index] + proof[index + 1 :]
        yield [*proof[:index], bytes(32), *proof[index + 1 :]]


def test_every_proof_in_a_small_tree_holds_and_no_spoiled_one_does():
    leaves = [bytes([n]) for n in range(20)]
    roots, hashes = grown(leaves)
    for size in range(1, 21):
        for index in range(size):
            path = hashes(merkle.inclusion_spans(index, size))
            growth = hashes(merkle.consistency_spans(index + 1, size))
            old, root = (index + 1, roots[index + 1]), roots[size]

            assert merkle.is_included(leaves[index], index, size, path, root)
            assert not merkle.is_included(b"other", index, size, path, root)
            assert not any(
                merkle.is_included(leaves[index], index, size, p, root) for p in spoiled(path)
            )
            assert merkle.is_consistent(*old, size, root, growth)
            assert not merkle.is_consistent(index + 1, roots[index], size, root, growth)
            assert not any(merkle.is_consistent(*old, size, root, p) for p in spoiled(growth))


def test_proofs_stay_logarithmic():
    assert len(merkle.inclusion_spans(123_456, 1_000_000)) == 20
    assert len(merkle.consistency_spans(123_457, 1_000_000)) == 21


CHECKPOINT = Checkpoint.sign("turnlog/test", 8, bytes.fromhex(ROOTS[8]), SIGNER)


def test_a_checkpoint_is_a_signed_note():
    text, signature = CHECKPOINT.note.split("\n\n")

    assert text == "turnlog/test\n8\nXcnaeacGWamtVZy3Ad7ZoqudgjqtL0lgz+Nw7/RgQyg="
    assert signature.startswith("\N{EM DASH} turnlog/test ")
    assert Checkpoint.parse(CHECKPOINT.note) == CHECKPOINT
    assert CHECKPOINT.is_signed_by(TRUSTED)
    assert not Checkpoint.parse(CHECKPOINT.note.replace("\n8\n", "\n9\n")).is_signed_by(TRUSTED)


@pytest.mark.parametrize(
    "saved",
    [
        CHECKPOINT.note.rstrip(),
        "\n" + CHECKPOINT.note.replace("\n", "  \n\n"),
        CHECKPOINT.note.encode().decode("cp1252"),
    ],
)
def test_a_checkpoint_survives_an_editor(saved):
    assert Checkpoint.mended(saved) == CHECKPOINT


@pytest.mark.parametrize("note", ["", "a\n8\n", CHECKPOINT.note.split("\n\n")[0] + "\n\n"])
def test_what_is_no_checkpoint_is_refused(note):
    with pytest.raises(Invalid, match="checkpoint"):
        Checkpoint.mended(note)
