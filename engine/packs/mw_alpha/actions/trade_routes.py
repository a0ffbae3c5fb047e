"""Trade routes."""

from engine.ledger.ledger import Row
from engine.ledger.unknowns import all_of, any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.holdings import POSTS, holder, slots
from engine.packs.mw_alpha.state import State
from engine.rules.table_schema import NOBODY

_REPAIR_ROUNDS = 2


class TradeRoute(MwAlphaHandler):
    @property
    def course(self) -> list[Row]:
        return [self.held.region(name) for name in self.terms.route or self.terms.regions]

    def check(self) -> None:
        course, atlas = self.course, self.state.atlas
        if len(course) < 2:
            self.require(None, "it links two cities overland")
            return
        ends = (course[0], course[-1])
        self.require(all_of(end.holds("city", "standing") for end in ends), "both ends are cities")
        self.require(any_of(end.holds("owner", self.player) for end in ends), "one of the cities is the realm's")
        steps, joined = atlas.along([course[0].name], [region.name for region in course])
        owners = [owner for end in ends if (owner := end.text("owner"))]
        passable = (step.border != "deep" and atlas.is_open(owner, step) for step in steps for owner in owners)
        self.require(all_of((joined, *passable)), "the course is unbroken, overland and open to both cities' realms")

    def contest(self) -> None:
        owners = {region.text("owner") for region in self.course} | {self.other_player}
        others = sorted(str(owner) for owner in owners - {self.player} if self.held.is_player(owner))
        agreed = all_of([self.consent(owner, "a trade route") for owner in others])
        self.by_consent(agreed, "the realms on the route")
        if agreed:
            question = f"Do you approve the course of this route of {self.realm_name}: “{self.action.wording}”?"
            self.by_answer(self.confirm("approve", question), "the GM's approval")

    def on_success(self, writer: LedgerWriter) -> None:
        course = self.course
        if len(course) < 2 or not self.won:
            return
        name = f"Route {course[0].name}-{course[-1].name}"
        self.tell_of(f"from region {course[0].name} to region {course[-1].name}")
        writer.fill(self.opening.row("routes", name), regions=tuple(region.name for region in course), status="open")
        for region in map(writer.current, course):
            free = [slot for slot in slots(region) if not holder(region, slot)][:1] or slots(region)
            question = f"Which trading post in region {region.name} does {self.realm_name} give to its route?"
            if free and (chosen := self.ask(f"post {region.name}", question, *map(str, free))):
                writer.set(region, POSTS[int(chosen) - 1], name)


def review_route(state: State, route: Row) -> None:
    held, writer = state.held_after, state.writer("the trade route")
    course = [held.region(name) for name in route.items("regions")]
    sacked = [end for end in course[:1] + course[-1:] if end.holds("city", "sacked")]
    posts = [[holder(region, slot) for slot in slots(region)] for region in course]
    cut = any(holders and None not in holders and route.name not in holders for holders in posts)
    troubled = any(region.holds("unrest", "unrest", "rebellion") for region in course)
    status = "halted" if sacked or cut or troubled else "open"
    if any(state.round - end.since("city") >= _REPAIR_ROUNDS for end in sacked):
        status = "ended"
        for region, slot in [(each, slot) for each in course for slot in slots(each)]:
            if holder(region, slot) == route.name:
                writer.set(region, POSTS[slot - 1], NOBODY)
    if status != (route.text("status") or "open"):
        state.add_news(f"route-{status}", route=route.name)
    writer.set(route, "status", status)
