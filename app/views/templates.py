"""The templates escape every value, so people's text stays text."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from core.paths import ASSETS, asset_text

TEMPLATES = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(zip=zip, asset_text=asset_text)


def render(name: str, /, **values: object) -> str:
    return TEMPLATES.get_template(f"{name}.html").render(values)
