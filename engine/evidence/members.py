"""Who wrote a post. A member keeps one name here however often the forum's name for them changes."""

from collections.abc import Sequence
from functools import lru_cache

from engine.evidence.copies import Version
from engine.evidence.history import History
from engine.setup import Setup


@lru_cache(maxsize=1)
def _latest_names(posts: tuple[History, ...]) -> tuple[dict[str, str], dict[str, str]]:
    """Returns each member's latest name: by their id, and by each name that they have had."""
    by_id: dict[str, str] = {}
    ids: dict[str, str] = {}
    spelling: dict[str, str] = {}
    sightings = (sighting for post in posts for sighting in post.sightings())
    for sighting in sorted(sightings, key=lambda sighting: (sighting.sort_time, sighting.version.posted_at)):
        version = sighting.version
        spelling[version.author.casefold()] = version.author
        if version.author_id:
            by_id[version.author_id] = version.author
            ids[version.author.casefold()] = version.author_id
    return by_id, spelling | {name: by_id[member] for name, member in ids.items()}


class Members:
    def __init__(self, posts: Sequence[History], setup: Setup) -> None:
        self._characters = {name.casefold(): player for name, player in setup.characters.items()}
        self._by_id, self._spelling = _latest_names(tuple(posts))
        self.gms = {self.named(name) for name in setup.gms}

    def named(self, name: str) -> str:
        """Returns the member behind a name from the config, a sheet or an edit marker."""
        name = self._characters.get(name.casefold(), name)
        return self._spelling.get(name.casefold(), name)

    def author(self, version: Version) -> str:
        if version.author.casefold() in self._characters or not version.author_id:
            return self.named(version.author)
        return self.named(self._by_id[version.author_id])

    def has_posted(self, name: str) -> bool:
        return self.named(name).casefold() in self._spelling
