"""`turnlog rotate-key` and `turnlog rebuild`."""

from turnlog.cli.arguments import Args, Commands, add_data, command
from turnlog.cli.connection import folder_of
from turnlog.cli.local_store import opened_store
from turnlog.cli.terminal import progress_bar, say
from turnlog.server import data_folder


def add_commands(commands: Commands) -> None:
    add_data(command(commands, "rotate-key", rotate_key, "sign with a new key from now on"))
    add_data(command(commands, "rebuild", rebuild, "build the listing and snapshots afresh"))


def rotate_key(args: Args) -> None:
    folder = folder_of(args)
    with opened_store(args, read_only=False) as store:
        signer = data_folder.rotate_signing_key(folder, store.identity)
        data_folder.publish_public_keys(folder, store.identity)
    say(f"The signing key is now {signer.key_id}. public.key holds it and every earlier key.")


def rebuild(args: Args) -> None:
    with opened_store(args, read_only=False) as store, progress_bar() as progress:
        store.log.drop_snapshots()
        store.listing.reset()
        goal = store.log.last_position()
        while (reached := store.project()) < goal:
            progress("Rebuilding", reached, goal)
    say("The listing is rebuilt. Snapshots come back as matches are loaded.")
