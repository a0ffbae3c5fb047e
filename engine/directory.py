"""Which realm or faith an action or a standing order names."""

from collections.abc import Sequence
from dataclasses import replace

from engine.findings import Finding
from engine.judged import JudgedTurn
from engine.ledger import Realm
from engine.turn import Entry, Turn
from grammar.names import Names


class Directory:
    def __init__(self, turns: Sequence[Turn]) -> None:
        realms = [turn.realm for turn in turns]
        self._realms = Names({realm.known_as: (realm.player, *realm.aliases) for realm in realms})
        faiths = [[name.strip() for name in realm.state_faith.split("/")] for realm in realms if realm.state_faith]
        self._faiths = Names({names[0]: names[1:] for names in faiths})
        self._support = [
            (turn.realm.known_as, order.mentions, self._realms.find(order.text, but=turn.realm.known_as))
            for turn in turns
            for reading in turn.readings
            for order in reading.non_actions
            if order.supports and order.mentions
        ]

    def supporters(self, entry: Entry, realm: Realm) -> list[str]:
        """The realms whose posts support this kind of action by this realm."""
        return [
            name for name, actions, named in self._support if entry.action.id in actions and named == [realm.known_as]
        ]

    def with_names(self, judged: JudgedTurn) -> JudgedTurn:
        actions, findings = [], list(judged.findings)
        for action in judged.actions:
            rule, deed = action.entry.rule, action.entry.action.deed
            realms = self._realms.find(deed, but=judged.name) if rule.names == "realm" else []
            faiths = self._faiths.find(deed) if rule.names == "faith" else []
            if len(tied := realms or faiths) > 1:
                findings.append(
                    Finding("name-unclear", "info", f"The name could mean {' or '.join(tied)}.", (action.entry.number,))
                )
            actions.append(replace(action, target_realm=_only(realms), faith=_only(faiths)))
        return replace(judged, actions=actions, findings=findings)


def _only(names: Sequence[str]) -> str | None:
    return names[0] if len(names) == 1 else None
