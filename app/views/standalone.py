"""The pages outside Gradio, whose endpoints are open to whoever may load it."""

from collections.abc import Sequence

from app.views.templates import render
from core import rubric
from store.studies import Study


def login() -> str:
    return render("login")


def review(listed: Sequence[Study], account: str) -> str:
    """Without the studies' names, which often name the systems."""
    shown = [
        {"id": study.id, "kind": study.design.kind, "anchors": study.anchors, "instructions": study.instructions}
        for study in listed
    ]
    return render("review", studies=shown, account=account, rubric=rubric)
