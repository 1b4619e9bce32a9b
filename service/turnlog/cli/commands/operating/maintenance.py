"""`turnlog keygen`, `turnlog rotate-key` and `turnlog rebuild`."""

from google.protobuf.message import DecodeError

from turnlog.audit.transparency.checkpoint import verifier_key
from turnlog.audit.transparency.signing import key_id, to_pem
from turnlog.audit.verify.whole_log import Claim
from turnlog.cli.arguments import Args, Commands, add_data, command, folder_path
from turnlog.cli.commands.audit import add_since
from turnlog.cli.commands.operating import copies
from turnlog.cli.files import evidence
from turnlog.cli.output.terminal import CHECK_FAILED, complain, print_lines, progress_bar
from turnlog.cli.sources.connection import folder_of
from turnlog.cli.sources.local_store import (
    add_archive,
    add_database,
    add_keys,
    keys_folder,
    opened_store,
)
from turnlog.common.files import write_file
from turnlog.common.folder import PUBLIC_KEY
from turnlog.engine import require
from turnlog.server import data_folder
from turnlog.server.transparency.signer import LAST_CHECKPOINT, read_checkpoint
from turnlog.store.maintenance import repair


def add_commands(commands: Commands) -> None:
    parser = command(commands, "keygen", keygen, "make the keys for the nodes of a new database")
    parser.add_argument("folder", type=folder_path, metavar="DIR")

    parser = command(commands, "rotate-key", rotate_key, "sign with a new key from now on")
    add_data(parser)
    add_database(parser)
    add_keys(parser)

    parser = command(commands, "rebuild", rebuild, "make all that follows from the log afresh")
    add_since(parser)
    add_data(parser)
    add_database(parser)
    add_archive(parser)

    copies.add_commands(commands)


def keygen(args: Args) -> None:
    folder = args.folder
    for name in (data_folder.SIGNING_KEY, data_folder.TOKEN_KEY):
        require(not (folder / name).exists(), "", f"{folder / name} exists, and was left as it is.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    data_folder.write_new_keys(folder)
    signer = data_folder.read_signer(folder / data_folder.SIGNING_KEY)
    write_file(folder / PUBLIC_KEY, to_pem(signer.public_key))
    print_lines(f"The keys are in {folder}. Give every node that folder with --keys.")


def rotate_key(args: Args) -> None:
    keys = keys_folder(args)
    with opened_store(args, read_only=False) as store:
        signer = data_folder.rotate_signing_key(keys, store.identity)
        data_folder.publish_public_keys(keys, store.identity)
        old, origin = store.identity.successions()[-1].key, store.identity.origin()
    print_lines(
        f"The signing key is now {signer.key_id}. public.key holds it and every earlier key.",
        f"Key {key_id(old)} has signed it. If that key leaked, tell verifiers to drop it.",
        f"Witnesses need the new key: {verifier_key(origin, signer.public_key)}",
    )
    if store.database.shared:
        print_lines(
            f"Give every node the new {keys / data_folder.SIGNING_KEY}, and restart each in turn."
        )


def rebuild(args: Args) -> int:
    named = {path: evidence.load_checkpoint(path) for path in args.since}
    with opened_store(args, read_only=False) as store, progress_bar() as progress:
        origin, own = store.identity.origin(), folder_of(args) / LAST_CHECKPOINT
        if (last := read_checkpoint(own)) and last.origin == origin:
            named[own] = last
        kept = [Claim(str(path), each.size, each.root) for path, each in named.items()]
        try:
            broken, is_in_doubt = repair.compare_log(store, kept, progress)
        except DecodeError:
            complain("The log itself is damaged, so nothing was rebuilt. Run `turnlog audit`.")
            return CHECK_FAILED
        if broken:
            complain(
                f"The log does not extend the checkpoint in {broken[0].who}, so nothing was "
                "rebuilt. Run `turnlog audit --since` with that file. To accept the log as it "
                "now is, run `turnlog mark-restored`, and then rebuild without --since."
            )
            return CHECK_FAILED
        if is_in_doubt:
            store.identity.change_origin(origin)
        repair.rebuild(store, progress)
        origin = store.identity.origin()
    print_lines("The listing and the tree are rebuilt. Snapshots come back as matches are loaded.")
    if is_in_doubt:
        print_lines(
            "The old tree differed from the log where no kept checkpoint says which was right.",
            f"So checkpoints have a new origin: {origin}.",
        )
    return 0
