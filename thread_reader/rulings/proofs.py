"""What a player has shown the GM in a dispute, kept with the ruling on it."""

from collections.abc import Sequence

from thread_reader.errors import UsageError
from thread_reader.files import MAX_PAGE, too_large
from thread_reader.game_folder import GameFolder
from thread_reader.store.proofs import store_proof
from thread_reader.store.rulings import load_rulings


def attach_proofs(folder: GameFolder, ruling: int, proofs: Sequence[tuple[str, bytes]]) -> None:
    """Stores all of the proofs or none. Each is a file's name and its contents."""
    with folder.database.writing() as connection:
        if all(known.id != ruling for known in load_rulings(connection)):
            raise UsageError("That ruling has been undone; rule again, and then attach the proof.")
        if not proofs:
            raise UsageError("Choose a file, or paste what the player wrote.")
        if large := next((name for name, data in proofs if len(data) > MAX_PAGE), None):
            raise too_large(large, MAX_PAGE)
        for name, data in proofs:
            store_proof(connection, ruling, name, data)
