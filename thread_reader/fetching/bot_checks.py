"""Knows a bot check by a reply's status and headers. `forums.refusals` knows one by its markup."""

import re
from urllib.parse import urlsplit

from requests import Response

# Cloudflare, AWS WAF, Vercel, SiteGround and Bunny name the check in a header.
_CHECK_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha", "cdn-challenge")
# DataDome, Kasada, Sucuri, Imperva and DDoS-Guard may mark any reply, so theirs count only on a refusal.
_FIREWALLS = re.compile(r"(?im)^(?:x-datadome|x-dd-b|x-kpsdk-\w+|x-sucuri-block|x-iinfo):|^server: ddos-guard")
_CHECK_PAGE = re.compile(
    r"(?i)/\.within\.website/|/cdn-cgi/challenge|/_Incapsula_Resource|/(?:sg)?captcha(?![\w-])"
    r"|^(?:[\w-]+\.)*(?:captcha-delivery|perfdrive)\.com/"
)


def is_bot_check(response: Response) -> bool:
    headers = response.headers
    if any(headers.get(name, "").lower() in ("challenge", "captcha", "true") for name in _CHECK_HEADERS):
        return True
    if response.is_redirect:
        target = urlsplit(headers["Location"])
        return bool(_CHECK_PAGE.search(target.netloc + target.path))
    return response.status_code == 403 and any(_FIREWALLS.search(f"{name}: {value}") for name, value in headers.items())
