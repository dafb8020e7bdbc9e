"""All that a reviewer can reach: one page, and the requests that it makes."""

from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from app.gate import UNCACHED, account_name
from app.library import Library
from app.routes import bare_app, video_response
from app.views import standalone
from core.errors import NotFoundError
from core.rubric import Rating
from store import ratings, reviewing, studies
from store.studies import Study


def review_app(library: Library) -> FastAPI:
    app, workspace = bare_app(), library.workspace

    def reviewer(request: Request, name: str = "") -> str:
        return ratings.checked_rater(account_name(request) or name)

    def open_study(study_id: int) -> Study:
        if (study := studies.get(workspace, study_id)).closed:
            raise NotFoundError("This study is closed.")
        return study

    Reviewer = Annotated[str, Depends(reviewer)]  # noqa: N806
    OpenStudy = Annotated[Study, Depends(open_study)]  # noqa: N806

    @app.get("/")
    def page(request: Request) -> Response:
        listed = [study for study in studies.every(workspace) if not study.closed]
        return HTMLResponse(standalone.review(listed, account_name(request)), 200, UNCACHED)

    @app.get("/videos/{token}.mp4")
    def video(token: str) -> Response:
        return video_response(library, reviewing.video(workspace, token).digest)

    @app.post("/{study_id}/next")
    def upcoming(study: OpenStudy, rater: Reviewer) -> dict[str, Any]:
        return asdict(reviewing.progress(workspace, study, rater))

    @app.post("/{study_id}/items/{token}")
    def answer(study: OpenStudy, rater: Reviewer, token: str, rating: Rating) -> dict[str, Any]:
        reviewing.answer(workspace, study, token, replace(rating, rater=rater))
        return upcoming(study, rater)

    @app.post("/{study_id}/items/{token}/undo")
    def undo(study: OpenStudy, rater: Reviewer, token: str) -> dict[str, Any]:
        reviewing.undo(workspace, study, token, rater)
        return upcoming(study, rater)

    return app
