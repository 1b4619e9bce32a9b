"""`turnlog keygen`, `turnlog rotate-key` and `turnlog rebuild`."""

from turnlog.audit.signing import to_pem
from turnlog.cli.commands import copies
from turnlog.cli.input.arguments import Args, Commands, add_data, command, folder_path
from turnlog.cli.input.local_store import add_database, add_keys, keys_folder, opened_store
from turnlog.cli.output.terminal import progress_bar, say
from turnlog.client.folder import PUBLIC_KEY
from turnlog.engine import require
from turnlog.server import data_folder


def add_commands(commands: Commands) -> None:
    parser = command(commands, "keygen", keygen, "make the keys for the nodes of a new database")
    parser.add_argument("folder", type=folder_path, metavar="DIR")

    parser = command(commands, "rotate-key", rotate_key, "sign with a new key from now on")
    add_data(parser)
    add_database(parser)
    add_keys(parser)

    parser = command(commands, "rebuild", rebuild, "build the listing and snapshots afresh")
    add_data(parser)
    add_database(parser)

    copies.add_commands(commands)


def keygen(args: Args) -> None:
    folder = args.folder
    for name in (data_folder.SIGNING_KEY, data_folder.TOKEN_KEY):
        require(not (folder / name).exists(), "", f"{folder / name} exists, and was left as it is.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    data_folder.write_new_keys(folder)
    signer = data_folder.read_signer(folder / data_folder.SIGNING_KEY)
    data_folder.write_file(folder / PUBLIC_KEY, to_pem(signer.public_key))
    say(f"The keys are in {folder}. Give every node that folder with --keys.")


def rotate_key(args: Args) -> None:
    keys = keys_folder(args)
    with opened_store(args, read_only=False) as store:
        signer = data_folder.rotate_signing_key(keys, store.identity)
        data_folder.publish_public_keys(keys, store.identity)
    say(f"The signing key is now {signer.key_id}. public.key holds it and every earlier key.")
    if store.database.shared:
        say(f"Give every node the new {keys / data_folder.SIGNING_KEY}, and restart each in turn.")


def rebuild(args: Args) -> None:
    with opened_store(args, read_only=False) as store, progress_bar() as progress:
        store.log.drop_snapshots()
        store.listing.reset()
        goal = store.log.last_position()
        while (reached := store.project()) < goal:
            progress("Rebuilding", reached, goal)
    say("The listing is rebuilt. Snapshots come back as matches are loaded.")
