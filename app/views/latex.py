"""A study's main results as a table for a paper."""

from pylatexenc.latexencode import unicode_to_latex

from app.views.measures import coefficient, title, written
from core.evaluation.intervals import Estimate
from core.studies.report import Report
from store.studies import Study


def latex_table(study: Study, report: Report) -> str:
    measures = list(report.alpha)
    blocks = [
        [["System", *(_text(title(measure)) for measure in measures)]],
        [[_text(system), *_cells(estimates, "")] for system, estimates in report.systems.items()],
        [[f"{_text(first)} $-$ {_text(second)}", *_cells(gaps, "+")] for first, second, gaps in report.differences],
        [[r"Krippendorff's $\alpha$", *(coefficient(alpha).replace("-", "$-$") for alpha in report.alpha.values())]],
    ]
    rows = "\\midrule\n".join("".join(f"{' & '.join(row)} \\\\\n" for row in block) for block in blocks if block)
    reviewers = sum(reviewer.counted and reviewer.rated > 0 for reviewer in report.reviewers)
    ties = " A tie counts as half a win; a difference is wins less losses where the two met." * ("win" in measures)
    return rf"""% Needs \usepackage{{booktabs}}
\begin{{table*}}
\centering\small
\caption{{{_text(study.name)}: {report.ratings} blind ratings of {report.clips} clips by {reviewers} reviewers.
Brackets hold 95\% intervals, bootstrapped by clip; differences are paired.{ties}}}
\begin{{tabular}}{{l{"c" * len(measures)}}}
\toprule
{rows}\bottomrule
\end{{tabular}}
\end{{table*}}
"""


def _cells(estimates: dict[str, Estimate], sign: str) -> list[str]:
    figures = [written(estimate, measure, sign) for measure, estimate in estimates.items()]
    return [f"${value}$" + rf" {{\scriptsize$[{', '.join(ends)}]$}}" * bool(ends) for value, *ends in figures]


def _text(text: str) -> str:
    """In braces, or a leading [ or * would join the line break before it."""
    return f"{{{unicode_to_latex(text, unknown_char_policy='keep', unknown_char_warning=False)}}}"
