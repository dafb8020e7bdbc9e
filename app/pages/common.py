"""What the panels share."""

import html
from collections.abc import Iterator
from contextlib import contextmanager

import gradio as gr
from gradio.blocks import Block

from core.errors import UserError
from core.paths import asset_text

Updates = dict[Block, object]


def clickable_html(value: str = "", *, elem_id: str) -> gr.HTML:
    """A button's data attributes reach Python as the event that its `data-event` names, or else as a `click`."""
    return scripted_html(value, "buttons.js", elem_id=elem_id)


def scripted_html(value: str, *scripts: str, elem_id: str) -> gr.HTML:
    code = "".join(map(asset_text, scripts))
    return gr.HTML(value, js_on_load=code, elem_id=elem_id, apply_default_css=False)


def heading(title: str, help_text: str) -> None:
    gr.HTML(f'<h2>{title}</h2><p class="help">{help_text}</p>', apply_default_css=False)


@contextmanager
def errors_as_toasts() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise gr.Error(html.escape(str(error)), print_exception=False) from error
