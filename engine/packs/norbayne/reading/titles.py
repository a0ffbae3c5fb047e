"""Finds a project's title in the sentence that orders the work."""

import re

_WORKS = (
    r"(?:begin|start|continu|resum|finish|complet|work|build|construct|found|dig|lay|rais|erect|keep|push|carry)"
    r"(?:e|e?s|e?d|[gn]?ing)?"
)
_LEADS_UP = (
    rf"{_WORKS}|on|with|to|of|for|a|an|the|our|my|his|her|their|its|new|more|further|construction|called|named"
    r"|(?:great )?project|(?:first|last|next|final) (?:stones?|stage|step|part)|foundations?"
)
# These are cut from the wording in turn.
_AROUND_TITLE = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?i)\b\w+[- ](?:round|turn)s?(?= (?:great )?project)",
        r"(?i)^[^:]*project[^:]*:(?=.*[a-z])|^\W*\d ?/ ?\d",
        r"^.*\b(?i:(?:a|new) (?:great )?project(?:,|,? called|,? named)) (?=(?:the )?[A-Z])",
        rf"^[^,:(\d]*? (?:{_WORKS})(?= (?:on|the|an?|our|my|his|her|their|its|work|project|[a-z]+ing|[A-Z]\w+)\b)",
        rf"(?i)^(?:\W|(?:{_LEADS_UP})\b(?!['’-]))+",
        r"(?i)\W*(?:[(\[,;:!]|\d|\s[-–—]\s|\b(?:step|part|stage)\b).*",
        r" (?:(?:goes|carries) on|continues|resumes|rises|grows|nears|advances|proceeds|begins|is|are)\b.*",
        r" (?:so|which|that|as an?)\b.*",
        r"(?i)\W+(?:great )?project$",
    )
)


def project_title(wording: str) -> str:
    """Returns "Moon Gate" for "She lays the first stone of the Moon Gate, a Great Project (1/5)"."""
    if quoted := re.search(r'["“]([^"”]{2,60})["”]', wording):
        return quoted[1].strip(" .,")
    for pattern in _AROUND_TITLE:
        wording = pattern.sub("", wording)
    return wording
