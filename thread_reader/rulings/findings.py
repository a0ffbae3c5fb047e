"""Rulings that settle a finding or answer a question."""

from collections.abc import Sequence

from engine.findings import Finding
from engine.rulings import EDIT_CODES, Anchor, Ruling, RulingKind
from engine.turns.apply_rulings import finding_anchor, ways_to_settle
from engine.turns.struck_lines import CODE as STRIKE_CODE
from engine.verdicts.results import JudgedTurn
from thread_reader.errors import UserError
from thread_reader.rulings.base import RulingBase
from thread_reader.rulings.lookup import option_meant


class FindingRulings(RulingBase):
    def _settle(self, kind: RulingKind, judged: JudgedTurn | None, finding: Finding, only: str = "") -> Ruling:
        turn = judged.turn if judged else None
        if kind not in ways_to_settle(finding, turn):
            refusals = {
                "waive": f"That {finding.code} is only a note, and changes nothing; "
                "to change a result, use `ruling verdict`.",
                "restore": "No earlier text of that post is stored, so there is nothing to go back to; "
                "allow the edit or void the post.",
            }
            raise UserError(refusals.get(kind, "That finding cannot be settled so; waive it, or mend its cause."))
        player, value = judged.player if judged else None, finding.subject or only
        if turn and finding.actions and not (finding.post or finding.subject):
            return self._store_on_action(kind, turn.entries[finding.actions[0] - 1], turn, value, finding.code)
        return self._store(kind, player, finding_anchor(finding, turn), finding.code, value, read_as=())

    def settle(self, kind: RulingKind, name: str | None, codes: Sequence[str], which: str | None) -> Ruling:
        """Settles a finding on a player's turn or, with no name, on the round as a whole."""
        turn = None if name is None else self.lookup.turn(name)
        if turn is None and STRIKE_CODE in codes and all(f.code != STRIKE_CODE for f in self.lookup.findings(None)):
            # With few such posts, the question is asked of each and not of the round.
            asked = [(t, f) for t in self.lookup.judged.turns for f in t.findings if f.code == STRIKE_CODE]
            if made := [self._settle(kind, judged, finding) for judged, finding in asked if not finding.ruling]:
                return made[-1]
        return self._settle(kind, turn, self.lookup.finding(turn, codes, which))

    def settle_item(self, key: str, kind: RulingKind) -> Ruling:
        """Settles the one item of the summary's queue that has this key, unless it has changed since."""
        judged, finding = self.lookup.keyed_finding(key)
        turn = judged.turn if judged else None
        alike = {
            other.message
            for other in self.lookup.findings(judged)
            if other.code == finding.code and finding_anchor(other, turn) == finding_anchor(finding, turn)
        }
        return self._settle(kind, judged, finding, finding.message if len(alike) > 1 else "")

    def edit(self, name: str, choice: str, which: str | None) -> Ruling:
        kinds: dict[str, RulingKind] = {"allow": "waive", "void": "uphold", "restore": "restore"}
        return self.settle(kinds[choice], name, (*EDIT_CODES, "post-deleted"), which)

    def excuse(self, name: str) -> Ruling:
        return self._store("waive", self.lookup.player(name), code="no-post")

    def answer(self, code: str, option: str) -> Ruling:
        """Answers a question. `option` may be any part of an option that no other has."""
        question = self.lookup.question(code)
        meant = option_meant(option, question.options, "Answer with")
        return self._store("answer", None, Anchor(line=question.text), question.code, meant)
