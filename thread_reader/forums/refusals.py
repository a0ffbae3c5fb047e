"""Says what a page without posts is instead: a bot check, a login, a notice or another kind of page."""

import re
from html import unescape

from engine.remedies import GmMessage
from grammar.inflection import listed
from thread_reader import errors, remedies
from thread_reader.errors import UserError
from thread_reader.forums.adapters import KNOWN_SOFTWARE
from thread_reader.forums.completeness import reaches_its_end

_KNOWN = re.compile("|".join(software.signature for software in KNOWN_SOFTWARE), re.IGNORECASE)
_HEADING = re.compile(r"(?is)<(title|h1|h2)\b[^<>]{0,300}>(.{0,400}?)</\1>")
_CHALLENGE = re.compile(r"(?i)<title>\s*(?:just a moment|attention required)|cf-(?:browser-verification|challenge-run)")
# A forum's own pages can carry these makers' scripts, or hold these words, so they count only on other pages.
_FIREWALL = re.compile(
    r"(?i)anubis[_-]|within\.website/|ddos-?guard|sucuri[_ ](?:cloudproxy|website firewall)|cloudproxy\.sucuri"
    r"|_Incapsula_Resource|incapsula incident|\bimperva\b|captcha-delivery\.com|px-captcha|awswaf|_cf_chl_opt"
    r"|cf-turnstile|sgcaptcha|\bbm-verify|sec-if-cpt|/_fs-ch-|\.well-known/(?:\S*captcha|go-away)|bunny-shield"
    r"|vercel security checkpoint|errors\.edgesuite\.net|wsidchk|pardon our interruption"
    r"|(?:checking|verifying) (?:your browser|if the site connection)|your (?:request|browser) is being verified"
    r"|(?:not|are you) an? (?:ro)?bot\b|(?:you are|you.re|are you) (?:an? )?human"
    r"|(?:human|bot|browser) (?:verification|check)|enable javascript and cookies"
)
_CAPTCHA = re.compile(r"(?i)captcha|altcha|proof.of.work")
_PASSWORD = re.compile(r"(?i)type=[\"']?password")
_MISSING = re.compile(
    r"(?i)(?:invalid|no) thread specified|could not (?:find|locate) (?:that|the)|thread could not be found"
)
_BUSY = re.compile(r"(?i)server is too busy|database error")
_LOGIN = re.compile(
    r"(?i)you are not logged in|must be logged.in|do not have permission|"
    r"not have access|data-template=.?login|pagecontroller=.?login"
)
_ERROR_BOX = re.compile(r"(?s)class=[\"']?standard_error.{0,4000}?login\.php\?[^\"']{0,60}do=login")
_TERMS = re.compile(
    r"(?i)\bterms (?:of|and|&)|conditions of use|user agreement|(?:forum|site|board) rules|privacy policy"
    r"|\bconsent\b|age (?:check|verification)|nutzungsbedingungen"
)
_AGREES = re.compile(
    r"(?i)<(?:input|button)\b[^<>]{0,300}\b(?:name|value)=[\"']?(?:i )?(?:agree|accept)"
    r"|template=.?accept_(?:terms|priv)"
)
_LISTING = re.compile(r"threadbit|forumbit|structItem|data-rowid|(?i:archive/index\.php|printthread)")
_OTHER_SOFTWARE = {
    "vBulletin 3": re.compile(r"(?i)<t(?:able|d)\b[^<>]{0,300}\bid=[\"']?(?:post|td_post_)\d"),
    "vBulletin 5 or 6": re.compile(r"\bjs-post__content"),
    "XenForo 1": re.compile(r"class=[\"']?messageText\b"),
    "Invision 3": re.compile(r"\bid=[\"']?post_id_\d"),
    "phpBB": re.compile(r"\bid=[\"']?post_content\d"),
    "MyBB": re.compile(r"\bid=[\"']?pid_\d"),
}
_OTHER_WAYS = GmMessage(remedies.DESCRIBE_FORUM, ", or ", remedies.PASTE, ".")


def _is_bot_check(html: str) -> bool:
    if _CHALLENGE.search(html):
        return True
    if _KNOWN.search(html) or _PASSWORD.search(html):
        return False
    return bool(_FIREWALL.search(unescape(html)) or _CAPTCHA.search(_headings(html)))


def _headings(html: str) -> str:
    return unescape("\n".join(found[2] for found in _HEADING.finditer(html)))


def _asks_for_agreement(html: str) -> bool:
    # Every page links to the terms, and a list of threads may have one named after the rules.
    return not _LISTING.search(html) and bool(_AGREES.search(html) or _TERMS.search(_headings(html)))


def refusal(html: str) -> UserError | None:
    """Returns what a page without posts says is wrong, if it says."""
    if _is_bot_check(html):
        return errors.ChallengeError()
    if _MISSING.search(html):
        return errors.MissingThreadError()
    if busy := _BUSY.search(html):
        return errors.ServerError(busy[0].lower())
    if _LOGIN.search(html) or _ERROR_BOX.search(html):
        return errors.LoginWallError()
    if _asks_for_agreement(html):
        return errors.BlockedError(
            "The forum shows its terms in place of the thread; "
            "accept them in your browser, then save the thread's pages and import them."
        )
    return None


def why_no_posts(html: str) -> UserError:
    """Returns the error for a page in which no adapter found a post."""
    # A thread's posts can hold any of the words of a refusal.
    if software := next((name for name, mark in _OTHER_SOFTWARE.items() if mark.search(html)), None):
        return errors.NotAThreadError(
            f"This is a thread of {software}, whose posts Thread Reader cannot find; ", _OTHER_WAYS
        )
    if refused := refusal(html):
        return refused
    if not _KNOWN.search(html):
        titles = listed([software.title for software in KNOWN_SOFTWARE], "or")
        return errors.NotAThreadError(f"No posts were found: this is not a thread page of {titles}; ", _OTHER_WAYS)
    if re.search(r"(?i)<html\b", html) and not reaches_its_end(html):
        return errors.CutShortError()
    return errors.NotAThreadError(
        "This is a forum page, but not a page of a thread; open the thread itself, not a list, archive or print view."
    )
