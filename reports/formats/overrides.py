"""The GM's own templates: loading them ahead of ours, and saying where one has gone wrong."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from traceback import extract_tb

from jinja2 import Environment, PackageLoader, TemplateNotFound, TemplateSyntaxError, UndefinedError
from jinja2.exceptions import SecurityError

EDITABLE = ("closer.j2", "opener.j2", "notice.j2", "results.j2", "notes.j2")
_CODE = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_STRAIGHT = str.maketrans("“”‘’\xa0", "\"\"'' ")
_ADVICE: dict[type[Exception], str] = {
    TemplateSyntaxError: "Check the spelling there, and that each {{, {% and quote has its partner",
    UndefinedError: "Check the name; `--format json` shows the fields of `report`",
    TemplateNotFound: "Put that file in the same folder, or correct its name",
    SecurityError: "A template may only read the report; take that part out",
    RecursionError: "A template must not include itself; take that line out",
}


class TemplateMistake(ValueError):
    def __init__(self, file: str, line: int | None, error: Exception) -> None:
        advice = next((text for kind, text in _ADVICE.items() if isinstance(error, kind)), "Correct that line")
        what = f"there is no template {error.name}" if isinstance(error, TemplateNotFound) else str(error)
        where = f"{file}, line {line}" if line else file
        super().__init__(f"{where}: {what.rstrip('.')}. {advice}, or delete the file to use the default.")


def default_template(name: str) -> str:
    return files("reports").joinpath(f"templates/{name}").read_text("utf-8")


class OverrideLoader(PackageLoader):
    def __init__(self, own: Mapping[str, str]) -> None:
        super().__init__("reports")
        self._own = own

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool] | None]:
        if template not in self._own:
            return super().get_source(environment, template)
        source = self._own[template]
        try:
            environment.parse(source)
        except TemplateSyntaxError:
            # A word processor curls the quotes.
            source = _CODE.sub(lambda code: code[0].translate(_STRAIGHT), source)
        return source, template, None


@contextmanager
def explaining_mistakes(own: Mapping[str, str]) -> Iterator[None]:
    """Turns any error into a `TemplateMistake`, with the line that Jinja has put in the traceback."""
    try:
        yield
    except Exception as error:
        frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename in own]
        if isinstance(error, TemplateSyntaxError):
            raise TemplateMistake(str(error.name), error.lineno, error) from None
        file, line = (frames[-1].filename, frames[-1].lineno) if frames else (" or ".join(own), None)
        raise TemplateMistake(file, line, error) from None
